// Decides what is a block, whom to blame for it, and whose loop time is whose. It has no clock,
// thread or lock: each `now` is in nanoseconds on a clock that stands still while the loop is idle.
//
// A *stretch* is one callback with the ticks and microtasks that it leads to, and a *block* is a
// stretch as long as the threshold. A stretch ends when JavaScript returns to the loop, which also
// ends a *turn*. Node runs all due timers, or all immediates, in one turn, and drains the
// microtasks after each, so that ends a stretch too. But so would a chain of ticks and microtasks
// that feed each other, and therefore a drain ends nothing while the code was last seen inside the
// tick queue.
//
// The meter learns what is running by asking a *question*, which a *sighting* answers.

#ifndef ACTX_WATCH_METER_H
#define ACTX_WATCH_METER_H

#include "base/tally.h"
#include "watch/buffer.h"

typedef struct {
  const char* label;  // NULL outside any request.
  size_t label_length;
  // These are filled in only when actx_meter_wants_stack().
  actx_buffer stack;  // JSON objects with commas between them.
  actx_buffer place;  // Names the innermost function that is neither Node's nor actx's.
  int line;           // In that function.
  bool in_tick_queue;
} actx_sighting;

// What most of a stretch was spent on. Running majority votes among its sightings find the request,
// then the function within that, then the line. The leads are in nanoseconds.
typedef struct {
  uint64_t lead;      // 0 while there is no suspect.
  actx_buffer label;  // A JSON string, or empty.
  uint64_t place_lead;
  actx_buffer place;
  uint64_t line_lead;
  int line;
  actx_buffer stack;
} actx_suspect;

// Zeroed, with the two settings filled in and after actx_meter_begin(), it is ready.
typedef struct {
  uint64_t threshold;
  uint64_t sample_period;  // The mean time between questions, or 0 to keep no loop time.

  uint64_t turn_start;
  uint64_t stretch_start;
  bool in_tick_queue;

  bool asked;
  bool answer_is_stale;
  uint64_t asked_at;
  uint64_t seen_at;  // The stretch's last sighting, or its start.

  uint64_t native_time;  // How much of the stretch passed with a question kept waiting.
  actx_suspect suspect;
  actx_tally loop_time;
  actx_tally_row* seen_row;  // Whose the stretch's last sighting was.
  uint64_t short_time;       // Of recent stretches that were short or had no sighting,
  uint64_t estimated_time;   // and what the samples made of it.
  bool loop_time_changed;
} actx_meter;

// Begins a stretch, and forgets the one before.
void actx_meter_begin(actx_meter* meter, uint64_t now, bool new_turn);
// Settles the stretch's loop time. It can still be described until actx_meter_begin().
void actx_meter_end(actx_meter* meter, uint64_t now);
bool actx_meter_is_blocked(const actx_meter* meter, uint64_t now);

// Whether to ask now. If so, no other question is asked until this one has been answered.
bool actx_meter_ask(actx_meter* meter, uint64_t now);
bool actx_meter_wants_stack(const actx_meter* meter, uint64_t now);
// May exchange the sighting's texts for others, which the caller clears.
void actx_meter_answer(actx_meter* meter, uint64_t now, actx_sighting* sighting);
// Whether there has been a sighting, or it is clear that none is coming.
bool actx_meter_can_blame(const actx_meter* meter, uint64_t now);

// Adds the JSON members "duration", "label", "stack" and "resumedAt".
void actx_meter_describe_block(const actx_meter* meter, uint64_t now, actx_buffer* out);
// Adds a JSON object of milliseconds by label.
void actx_meter_describe_loop_time(actx_meter* meter, actx_buffer* out);
void actx_meter_clear(actx_meter* meter);

// How often to look at the loop, so that every block is seen several times.
static inline uint64_t actx_meter_look_period(uint64_t threshold) {
  return threshold / 4;
}

#endif
