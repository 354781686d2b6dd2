#include "phases.h"

#include "team.h"

#include <stdio.h>

int plan_job(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  if (problem->steps > 1 && problem->segments > 1) {
    snprintf(plan->note, sizeof plan->note, "dependent steps need a single segment");
    return CB_SKIP;
  }
  const int status = plan_team(problem, device, plan);
  plan->scratch_bytes = sizeof(Scratch) + (2 * sizeof(Share) * plan->grid);
  return status;
}

Job start_job(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return (Job){.problem = problem,
               .plan = plan,
               .buffers = buffers,
               .loops = cpu_loops(problem->dtype),
               .scratch = buffers->scratch,
               .row_length = problem->n / problem->segments,
               .weight = 1};
}

static Share *share_of(const Job *job, int slice) {
  return &job->scratch->shares[(job->step % 2 * job->plan->grid) + slice];
}

static bool is_empty(Span span) { return span.begin == span.end; }

static bool ends_row(const Job *job, Span span) {
  return span.end == span.row_begin + job->row_length;
}

static Span whole_row(const Job *job, uint64_t begin) {
  return (Span){begin, begin, begin + job->row_length};
}

static void cut_slice(const Job *job, Slice slice, Share *share) {
  const uint64_t length = job->row_length, first_row = slice.begin / length * length;
  const uint64_t next_row = first_row == slice.begin ? first_row : first_row + length;
  const uint64_t head_end = next_row < slice.end ? next_row : slice.end;
  const uint64_t last_row = head_end < slice.end ? (slice.end - 1) / length * length : slice.end;
  share->head = (Span){first_row, slice.begin, head_end};
  share->tail = (Span){last_row, last_row, slice.end};
}

static Partial reduce_span(const Job *job, Span span) {
  /* No carry leaves the end of a row, so a scan has no use for that total. */
  if (job->problem->algo != CB_REDUCE && ends_row(job, span))
    return job->loops->identity(job->problem->op);
  return job->loops->reduce(job->problem->op, job->buffers->in, span, job->weight);
}

static void store_result(const Job *job, uint64_t row, Partial result) {
  const size_t size = cb_dtype_size(cb_output_dtype(job->problem));
  char *out = job->buffers->out;
  job->loops->store(job->problem->op, result, out + ((row + job->step) * size));
}

void reduce_slice(const Job *job, int slice) {
  Share *share = share_of(job, slice);
  cut_slice(job, team_slice(job->problem, job->plan, slice), share);
  share->head_total = reduce_span(job, share->head);
  if (job->problem->algo == CB_REDUCE) {
    uint64_t row = share->head.end / job->row_length;
    for (uint64_t at = share->head.end; at < share->tail.begin; at += job->row_length)
      store_result(job, row++, reduce_span(job, whole_row(job, at)));
  }
  share->tail_total = reduce_span(job, share->tail);
}

static void store_if_finished(const Job *job, Span span, Partial total) {
  if (job->problem->algo == CB_REDUCE && !is_empty(span) && ends_row(job, span))
    store_result(job, span.row_begin / job->row_length, total);
}

static Partial after_head(const Job *job, const Share *share, Partial carry) {
  return job->loops->combine(job->problem->op, carry, share->head_total);
}

static Partial after_share(const Job *job, const Share *share, Partial carry) {
  return is_empty(share->tail) ? after_head(job, share, carry) : share->tail_total;
}

Partial combine_slices(const Job *job) {
  Partial carry = job->loops->identity(job->problem->op);
  for (int slice = 0; slice < job->plan->grid; slice++) {
    Share *share = share_of(job, slice);
    share->carry = carry;
    store_if_finished(job, share->head, after_head(job, share, carry));
    store_if_finished(job, share->tail, share->tail_total);
    carry = after_share(job, share, carry);
  }
  return carry;
}

Partial peek_slices(const Job *job, int count) {
  Partial carry = job->loops->identity(job->problem->op);
  for (int slice = 0; slice < count; slice++) carry = after_share(job, share_of(job, slice), carry);
  return carry;
}

void scan_slice(const Job *job, int slice, Partial carry) {
  const Share *share = share_of(job, slice);
  const Partial identity = job->loops->identity(job->problem->op);
  job->loops->scan(job->problem, job->buffers, share->head, carry);
  for (uint64_t at = share->head.end; at < share->tail.begin; at += job->row_length)
    job->loops->scan(job->problem, job->buffers, whole_row(job, at), identity);
  job->loops->scan(job->problem, job->buffers, share->tail, identity);
}

void scan_from_carries(const Job *job) {
  const int grid = job->plan->grid;
#pragma omp parallel for num_threads(grid) schedule(static)
  for (int slice = 0; slice < grid; slice++) scan_slice(job, slice, share_of(job, slice)->carry);
}

void next_step(Job *job, Partial total) {
  uint64_t bits = 0; /* a narrower result fills the low bytes: CUDA hosts are little-endian */
  job->loops->store(job->problem->op, total, &bits);
  job->weight = cb_step_weight(bits, ++job->step);
}
