// The watchdog's verdicts, on a clock that the test sets.

#include <string.h>

#include "check.h"
#include "watch/journal.h"

static const uint64_t MS = 1000000;

static actx_meter new_meter(uint64_t sample_period) {
  actx_meter meter = {.threshold = 100 * MS, .sample_period = sample_period};
  actx_meter_begin(&meter, 0, true);
  return meter;
}

static void answer_with(actx_meter* meter, uint64_t now, actx_sighting sighting, const char* stack,
                        const char* place) {
  actx_buffer_add(&sighting.stack, stack);
  if (place != NULL) actx_buffer_add(&sighting.place, place);
  actx_meter_answer(meter, now, &sighting);
  actx_buffer_clear(&sighting.stack);
  actx_buffer_clear(&sighting.place);
}

static void answer(actx_meter* meter, uint64_t now, const char* label, const char* function) {
  actx_sighting sighting = {.label = label, .label_length = strlen(label)};
  answer_with(meter, now, sighting, function, function);
}

static void see(actx_meter* meter, uint64_t now, const char* label, const char* function) {
  CHECK(actx_meter_ask(meter, now));
  answer(meter, now, label, function);
}

static bool block_is(const actx_meter* meter, uint64_t now, const char* expected) {
  actx_buffer text = {0};
  actx_meter_describe_block(meter, now, &text);
  bool same = text.length == strlen(expected) && memcmp(text.bytes, expected, text.length) == 0;
  actx_buffer_clear(&text);
  return same;
}

static uint64_t time_of(actx_meter* meter, const char* label) {
  return actx_tally_row_for(&meter->loop_time, label, strlen(label))->totals[0];
}

static void test_a_request_spread_over_functions_still_gets_the_blame(void) {
  actx_meter meter = new_meter(0);
  CHECK(!actx_meter_ask(&meter, 10 * MS));
  for (uint64_t i = 1; i <= 12; i++) see(&meter, 25 * i * MS, "a", i % 3 == 0 ? "g" : "f");
  for (uint64_t i = 13; i <= 20; i++) see(&meter, 25 * i * MS, "b", "h");
  CHECK(block_is(&meter, 500 * MS,
                 "\"duration\":500.000,\"label\":\"a\",\"stack\":[f],\"resumedAt\":[]"));
  actx_meter_clear(&meter);
}

static void test_sightings_between_microtasks_do_not_hide_the_function(void) {
  actx_meter meter = new_meter(0);
  see(&meter, 25 * MS, "a", "f");
  for (uint64_t i = 2; i <= 8; i++) {
    CHECK(actx_meter_ask(&meter, 25 * i * MS));
    answer_with(&meter, 25 * i * MS, (actx_sighting){0}, "hook", NULL);
  }
  CHECK(block_is(&meter, 200 * MS,
                 "\"duration\":200.000,\"label\":\"a\",\"stack\":[f],\"resumedAt\":[]"));
  actx_meter_clear(&meter);
}

static void test_the_stack_is_from_the_line_that_took_longest(void) {
  actx_meter meter = new_meter(0);
  for (uint64_t i = 1; i <= 4; i++) {
    actx_sighting sighting = {.line = i == 1 ? 1 : 2};
    CHECK(actx_meter_ask(&meter, 25 * i * MS));
    answer_with(&meter, 25 * i * MS, sighting, i == 1 ? "log" : "spin", "f");
  }
  CHECK(block_is(&meter, 100 * MS,
                 "\"duration\":100.000,\"label\":null,\"stack\":[spin],\"resumedAt\":[]"));
  actx_meter_clear(&meter);
}

static void test_a_native_call_has_no_stack(void) {
  actx_meter meter = new_meter(0);
  see(&meter, 25 * MS, "a", "before");
  CHECK(actx_meter_ask(&meter, 50 * MS));
  CHECK(!actx_meter_ask(&meter, 75 * MS));
  CHECK(block_is(&meter, 200 * MS,
                 "\"duration\":200.000,\"label\":\"a\",\"stack\":[],\"resumedAt\":[]"));
  answer(&meter, 300 * MS, "a", "after");
  CHECK(block_is(&meter, 300 * MS,
                 "\"duration\":300.000,\"label\":\"a\",\"stack\":[],\"resumedAt\":[after]"));
  actx_meter_clear(&meter);
}

static void test_a_late_answer_blames_nobody(void) {
  actx_meter meter = new_meter(5 * MS);
  CHECK(actx_meter_ask(&meter, 5 * MS));
  actx_meter_end(&meter, 300 * MS);
  CHECK(block_is(&meter, 300 * MS,
                 "\"duration\":300.000,\"label\":null,\"stack\":[],\"resumedAt\":[]"));
  actx_meter_begin(&meter, 300 * MS, true);
  answer(&meter, 301 * MS, "innocent", "next");
  actx_meter_end(&meter, 302 * MS);
  CHECK(!actx_meter_can_blame(&meter, 302 * MS));
  CHECK(time_of(&meter, "innocent") == 0);
  CHECK(time_of(&meter, "(no request)") == 300 * MS);
  actx_meter_clear(&meter);
}

// Callbacks of 0.2, 2 and 20 ms, each kind taking a third of the time.
static void test_loop_time_is_unbiased(uint32_t percent_of_short_looks_missed) {
  static const char* const labels[] = {"short", "medium", "long"};
  actx_meter meter = new_meter(5 * MS);
  uint64_t random = 3;
  uint64_t truth[3] = {0};
  uint64_t now = 0;
  uint64_t look = 0;
  for (int i = 0; i < 300000; i++) {
    uint32_t draw = next_random(&random, 111);
    int kind = (draw >= 100) + (draw == 110);
    uint64_t length = kind == 0 ? MS / 5 : kind == 1 ? 2 * MS : 20 * MS;
    truth[kind] += length;
    for (now += length; look < now; look += 4 * MS + next_random(&random, 2 * MS)) {
      bool missed = kind < 2 && next_random(&random, 100) < percent_of_short_looks_missed;
      if (!missed) see(&meter, look, labels[kind], "f");
    }
    actx_meter_end(&meter, now);
    actx_meter_begin(&meter, now, true);
  }
  CHECK(time_of(&meter, "long") == truth[2]);
  for (int kind = 0; kind < 2; kind++) {
    double ratio = (double)time_of(&meter, labels[kind]) / (double)truth[kind];
    CHECK(ratio > 0.9 && ratio < 1.1);
  }
  actx_meter_clear(&meter);
}

static void test_a_full_journal_keeps_whole_lines_and_counts_the_rest(void) {
  enum { BLOCKS = 50000 };
  actx_meter meter = new_meter(0);
  actx_journal journal = {0};
  for (int i = 0; i < BLOCKS; i++) actx_journal_unblocked(&journal, &meter, 100 * MS);
  uint64_t kept = 0;
  for (size_t i = 0; i < journal.blocks.length; i++) kept += journal.blocks.bytes[i] == '\n';
  CHECK(journal.blocks.length <= ACTX_BUFFER_MAX);
  CHECK(journal.blocks.bytes[journal.blocks.length - 1] == '\n');
  CHECK(journal.dropped > 0 && kept + journal.dropped == BLOCKS);
  actx_journal_clear(&journal);
}

int main(void) {
  test_a_request_spread_over_functions_still_gets_the_blame();
  test_sightings_between_microtasks_do_not_hide_the_function();
  test_the_stack_is_from_the_line_that_took_longest();
  test_a_native_call_has_no_stack();
  test_a_late_answer_blames_nobody();
  test_loop_time_is_unbiased(0);
  test_loop_time_is_unbiased(60);
  test_a_full_journal_keeps_whole_lines_and_counts_the_rest();
  return 0;
}
