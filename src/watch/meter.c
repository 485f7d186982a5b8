#include "watch/meter.h"

// Running JavaScript answers within microseconds. This leaves room for a collection or a busy CPU.
static const uint64_t NATIVE_CALL_NS = 25000000;
static const char NO_REQUEST[] = "(no request)";

// The scale in estimate_from_one() starts as if it had been 1 for a few samples, and forgets old
// ones.
enum { SAMPLES_ASSUMED = 4, SAMPLES_REMEMBERED = 200 };

// A chain of microtasks is often seen between two of them, in a hook, which names nobody.
enum { PLACELESS_DISCOUNT = 16 };

// Two threads read the clock, and one of them may be a little behind.
static uint64_t since(uint64_t then, uint64_t now) {
  return now > then ? now - then : 0;
}

static uint64_t wait_in_stretch(const actx_meter* meter, uint64_t now) {
  if (!meter->asked) return 0;
  return since(meter->asked_at > meter->stretch_start ? meter->asked_at : meter->stretch_start,
               now);
}

static bool is_kept_waiting(const actx_meter* meter, uint64_t now) {
  return wait_in_stretch(meter, now) >= NATIVE_CALL_NS;
}

static void clear_suspect(actx_suspect* suspect) {
  actx_buffer_clear(&suspect->label);
  actx_buffer_clear(&suspect->stack);
  actx_buffer_clear(&suspect->place);
  *suspect = (actx_suspect){0};
}

static actx_tally_row* row_for(actx_meter* meter, const char* label, size_t length) {
  if (label != NULL) return actx_tally_row_for(&meter->loop_time, label, length);
  return actx_tally_row_for(&meter->loop_time, NO_REQUEST, sizeof(NO_REQUEST) - 1);
}

static void credit(actx_meter* meter, uint64_t time) {
  meter->seen_row->totals[0] += time;
  meter->loop_time_changed = true;
}

// A stretch shorter than the period is seen only now and then, and stands for those that were not:
// on average, for a whole period. On a crowded CPU the looks come late and fewer are seen, so that
// is scaled by how recent estimates compare with the time that short stretches really took.
static uint64_t estimate_from_one(actx_meter* meter) {
  meter->estimated_time += meter->sample_period;
  if (meter->estimated_time > SAMPLES_REMEMBERED * meter->sample_period) {
    meter->estimated_time /= 2;
    meter->short_time /= 2;
  }
  double prior = (double)(SAMPLES_ASSUMED * meter->sample_period);
  double scale = ((double)meter->short_time + prior) / ((double)meter->estimated_time + prior);
  return (uint64_t)((double)meter->sample_period * scale);
}

void actx_meter_begin(actx_meter* meter, uint64_t now, bool new_turn) {
  if (new_turn) meter->turn_start = now;
  meter->in_tick_queue = false;
  meter->stretch_start = meter->seen_at = now;
  meter->seen_row = NULL;
  meter->native_time = 0;
  if (meter->suspect.lead > 0) clear_suspect(&meter->suspect);
}

void actx_meter_end(actx_meter* meter, uint64_t now) {
  if (meter->sample_period == 0) return;
  uint64_t length = since(meter->stretch_start, now);
  if (wait_in_stretch(meter, now) >= meter->sample_period) {
    // The answer will come from whatever runs next, which this time does not belong to.
    meter->answer_is_stale = true;
    if (meter->seen_row == NULL) meter->seen_row = row_for(meter, NULL, 0);
  }
  bool is_short = length < meter->sample_period;
  if (is_short || meter->seen_row == NULL) meter->short_time += length;
  if (meter->seen_row == NULL) return;
  credit(meter, since(meter->seen_at, now));
  if (is_short) credit(meter, since(length, estimate_from_one(meter)));
}

bool actx_meter_is_blocked(const actx_meter* meter, uint64_t now) {
  return since(meter->stretch_start, now) >= meter->threshold;
}

bool actx_meter_wants_stack(const actx_meter* meter, uint64_t now) {
  return since(meter->turn_start, now) >= actx_meter_look_period(meter->threshold);
}

bool actx_meter_ask(actx_meter* meter, uint64_t now) {
  if (meter->asked || (meter->sample_period == 0 && !actx_meter_wants_stack(meter, now))) {
    return false;
  }
  meter->asked = true;
  meter->answer_is_stale = false;
  meter->asked_at = now;
  return true;
}

// Returns whether the vote has put a new candidate in the lead.
static bool takes_lead(uint64_t* lead, bool for_leader, uint64_t weight) {
  if (*lead > 0 && for_leader) {
    *lead += weight;
    return false;
  }
  bool overtakes = weight >= *lead;
  *lead = overtakes ? weight - *lead + 1 : *lead - weight;
  return overtakes;
}

static void swap(actx_buffer* a, actx_buffer* b) {
  actx_buffer was_a = *a;
  *a = *b;
  *b = was_a;
}

static void vote(actx_suspect* suspect, actx_sighting* sighting, uint64_t weight) {
  actx_buffer label = {0};
  if (sighting->label != NULL) {
    actx_buffer_add_quoted(&label, sighting->label, sighting->label_length);
  }
  if (label.failed || sighting->stack.failed) {
    actx_buffer_clear(&label);
    return;
  }

  bool is_suspect = actx_buffer_equals(&suspect->label, &label);
  if (takes_lead(&suspect->lead, is_suspect, weight)) {
    swap(&suspect->label, &label);
    suspect->place_lead = 0;
    is_suspect = true;
  }
  bool is_place = is_suspect && actx_buffer_equals(&suspect->place, &sighting->place);
  if (is_suspect && takes_lead(&suspect->place_lead, is_place, weight)) {
    swap(&suspect->place, &sighting->place);
    suspect->line_lead = 0;
    is_place = true;
  }
  if (is_place && takes_lead(&suspect->line_lead, suspect->line == sighting->line, weight)) {
    suspect->line = sighting->line;
    swap(&suspect->stack, &sighting->stack);
  }
  actx_buffer_clear(&label);
}

void actx_meter_answer(actx_meter* meter, uint64_t now, actx_sighting* sighting) {
  uint64_t unseen = since(meter->seen_at, now);
  if (is_kept_waiting(meter, now)) meter->native_time += unseen;
  meter->asked = false;
  if (meter->answer_is_stale) return;

  meter->seen_at = now;
  if (meter->sample_period > 0) {
    meter->seen_row = row_for(meter, sighting->label, sighting->label_length);
    credit(meter, unseen);
  }
  if (sighting->stack.length > 0) {
    meter->in_tick_queue = sighting->in_tick_queue;
    vote(&meter->suspect, sighting,
         sighting->place.length > 0 ? unseen : unseen / PLACELESS_DISCOUNT);
  }
}

bool actx_meter_can_blame(const actx_meter* meter, uint64_t now) {
  return meter->suspect.lead > 0 || is_kept_waiting(meter, now);
}

void actx_meter_describe_block(const actx_meter* meter, uint64_t now, actx_buffer* out) {
  const actx_suspect* suspect = &meter->suspect;
  uint64_t duration = since(meter->stretch_start, now);
  uint64_t unanswered = is_kept_waiting(meter, now) ? since(meter->seen_at, now) : 0;
  bool native = meter->native_time + unanswered > duration / 2;
  // A sighting that was kept waiting shows where the code went on, once the call had returned.
  bool has_resumed = native && meter->native_time > unanswered;

  actx_buffer_add(out, "\"duration\":");
  actx_buffer_add_milliseconds(out, duration);
  actx_buffer_add(out, suspect->label.length == 0 ? ",\"label\":null" : ",\"label\":");
  actx_buffer_append(out, &suspect->label);
  actx_buffer_add(out, ",\"stack\":[");
  if (!native) actx_buffer_append(out, &suspect->stack);
  actx_buffer_add(out, "],\"resumedAt\":[");
  if (has_resumed) actx_buffer_append(out, &suspect->stack);
  actx_buffer_add(out, "]");
}

void actx_meter_describe_loop_time(actx_meter* meter, actx_buffer* out) {
  const char* separator = "";
  actx_buffer_add(out, "{");
  for (actx_tally_row* row = actx_tally_next(&meter->loop_time, NULL); row != NULL;
       row = actx_tally_next(&meter->loop_time, row)) {
    actx_buffer_add(out, separator);
    actx_buffer_add_quoted(out, row->label.text, row->label.length);
    actx_buffer_add(out, ":");
    actx_buffer_add_milliseconds(out, row->totals[0]);
    separator = ",";
  }
  actx_buffer_add(out, "}");
}

void actx_meter_clear(actx_meter* meter) {
  clear_suspect(&meter->suspect);
  actx_tally_clear(&meter->loop_time);
}
