#include "watch/meter.h"

// Running JavaScript answers within microseconds. This leaves room for a collection or a busy CPU.
static const uint64_t NATIVE_CALL_NS = 25000000;
static const char NO_REQUEST[] = "(no request)";

// The scale in share_of_unseen() starts as if it had been 1 for a few samples, and forgets old
// ones.
enum { SAMPLES_ASSUMED = 4, SAMPLES_REMEMBERED = 200 };

// Two threads read the clock, and one of them may be a little behind.
static uint64_t since(uint64_t then, uint64_t now) {
  return now > then ? now - then : 0;
}

static uint64_t wait_in_stretch(const actx_meter* meter, uint64_t now) {
  if (!meter->asked) return 0;
  return since(meter->asked_at > meter->stretch_start ? meter->asked_at : meter->stretch_start,
               now);
}

static void clear_suspect(actx_suspect* suspect) {
  actx_text_clear(&suspect->label);
  actx_text_clear(&suspect->stack);
  actx_text_clear(&suspect->place);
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
// on average, for the rest of a period. On a crowded CPU the looks come late and fewer are seen, so
// that is scaled by how the recent estimates compare with the time that really went unseen.
static uint64_t share_of_unseen(actx_meter* meter, uint64_t length) {
  uint64_t share = since(length, meter->sample_period);
  meter->estimated_time += share;
  if (meter->estimated_time > SAMPLES_REMEMBERED * meter->sample_period) {
    meter->estimated_time /= 2;
    meter->unseen_time /= 2;
  }
  double prior = (double)(SAMPLES_ASSUMED * meter->sample_period);
  double scale = ((double)meter->unseen_time + prior) / ((double)meter->estimated_time + prior);
  return (uint64_t)((double)share * scale);
}

void actx_meter_begin(actx_meter* meter, uint64_t now) {
  meter->stretch_start = meter->seen_at = now;
  meter->seen_row = NULL;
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
  if (meter->seen_row == NULL) {
    meter->unseen_time += length;
  } else {
    credit(meter, since(meter->seen_at, now) + share_of_unseen(meter, length));
  }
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

static void vote(actx_suspect* suspect, actx_sighting* sighting, uint64_t weight, bool native) {
  actx_suspect seen = {.native = native};
  if (sighting->label != NULL) {
    actx_text_add_quoted(&seen.label, sighting->label, sighting->label_length);
  }
  seen.stack = actx_text_take(&sighting->stack);
  seen.place = actx_text_take(&sighting->place);

  if (suspect->lead > 0 && suspect->native == native &&
      actx_text_equals(&suspect->label, &seen.label) &&
      actx_text_equals(&suspect->place, &seen.place)) {
    suspect->lead += weight;
  } else if (suspect->lead > weight) {
    suspect->lead -= weight;
  } else if (!seen.label.failed && !seen.stack.failed) {
    seen.lead = weight - suspect->lead + 1;
    clear_suspect(suspect);
    *suspect = seen;
    return;
  }
  clear_suspect(&seen);
}

void actx_meter_answer(actx_meter* meter, uint64_t now, actx_sighting* sighting) {
  bool native = wait_in_stretch(meter, now) >= NATIVE_CALL_NS;
  uint64_t unseen = since(meter->seen_at, now);
  meter->asked = false;
  if (meter->answer_is_stale) return;

  meter->seen_at = now;
  if (meter->sample_period > 0) {
    meter->seen_row = row_for(meter, sighting->label, sighting->label_length);
    credit(meter, unseen);
  }
  if (sighting->stack.length > 0) {
    meter->in_tick_queue = sighting->in_tick_queue;
    vote(&meter->suspect, sighting, unseen, native);
  }
}

bool actx_meter_can_blame(const actx_meter* meter, uint64_t now) {
  return meter->suspect.lead > 0 || wait_in_stretch(meter, now) >= NATIVE_CALL_NS;
}

void actx_meter_describe_block(const actx_meter* meter, uint64_t now, actx_text* out) {
  const actx_suspect* suspect = &meter->suspect;
  uint64_t wait = wait_in_stretch(meter, now);
  // A native call that has not returned yet outvotes what was seen before it.
  bool outvoted = wait >= NATIVE_CALL_NS && wait > suspect->lead;

  actx_text_add(out, "\"duration\":");
  actx_text_add_milliseconds(out, since(meter->stretch_start, now));
  actx_text_add(out, suspect->label.length == 0 ? ",\"label\":null" : ",\"label\":");
  actx_text_add_text(out, &suspect->label);
  actx_text_add(out, ",\"stack\":[");
  if (!outvoted && !suspect->native) actx_text_add_text(out, &suspect->stack);
  actx_text_add(out, "],\"resumedAt\":[");
  if (!outvoted && suspect->native) actx_text_add_text(out, &suspect->stack);
  actx_text_add(out, "]");
}

void actx_meter_describe_loop_time(actx_meter* meter, actx_text* out) {
  const char* separator = "";
  actx_text_add(out, "{");
  for (actx_tally_row* row = actx_tally_next(&meter->loop_time, NULL); row != NULL;
       row = actx_tally_next(&meter->loop_time, row)) {
    actx_text_add(out, separator);
    actx_text_add_quoted(out, row->label.text, row->label.length);
    actx_text_add(out, ":");
    actx_text_add_milliseconds(out, row->totals[0]);
    separator = ",";
  }
  actx_text_add(out, "}");
}

void actx_meter_clear(actx_meter* meter) {
  clear_suspect(&meter->suspect);
  actx_tally_clear(&meter->loop_time);
}
