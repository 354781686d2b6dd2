#include "phases.h"

#include "team.h"

int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const int status = plan_team(problem, device, plan);
  plan->scratch_bytes = sizeof(Scratch) + (2 * sizeof(Share) * plan->grid);
  return status;
}

TeamCall start_call(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return (TeamCall){.problem = problem,
                    .plan = plan,
                    .buffers = buffers,
                    .loops = cpu_loops(problem->dtype),
                    .scratch = buffers->scratch,
                    .scans = problem->algo != CB_REDUCE,
                    .row_length = problem->n / problem->segments,
                    .weight = 1};
}

static Share *share_of(const TeamCall *call, int slice) {
  return &call->scratch->shares[(call->step % 2 * call->plan->grid) + slice];
}

static bool is_empty(RowPiece piece) { return piece.begin == piece.end; }

static bool ends_row(const TeamCall *call, RowPiece piece) {
  return piece.end == piece.row_begin + call->row_length;
}

static RowPiece whole_row(const TeamCall *call, uint64_t begin) {
  return (RowPiece){begin, begin, begin + call->row_length};
}

static void cut_slice(const TeamCall *call, Slice slice, Share *share) {
  const uint64_t length = call->row_length, first_row = slice.begin / length * length;
  const uint64_t next_row = first_row == slice.begin ? first_row : first_row + length;
  const uint64_t head_end = next_row < slice.end ? next_row : slice.end;
  const uint64_t last_row = head_end < slice.end ? (slice.end - 1) / length * length : slice.end;
  share->head = (RowPiece){first_row, slice.begin, head_end};
  share->tail = (RowPiece){last_row, last_row, slice.end};
}

static Partial reduce_piece(const TeamCall *call, RowPiece piece) {
  /* No carry leaves the end of a row, so a scan has no use for that aggregate. */
  if (call->scans && ends_row(call, piece)) return call->loops->identity(call->problem->op);
  return call->loops->reduce(call->problem->op, call->buffers->in, piece, call->weight);
}

static void store_result(const TeamCall *call, uint64_t row, Partial result) {
  const size_t size = cb_dtype_size(cb_output_dtype(call->problem));
  char *out = call->buffers->out;
  call->loops->store(call->problem->op, result, out + ((row + call->step) * size));
}

void reduce_slice(const TeamCall *call, int slice) {
  Share *share = share_of(call, slice);
  cut_slice(call, team_slice(call->problem, call->plan, slice), share);
  share->head_partial = reduce_piece(call, share->head);
  if (!call->scans) {
    uint64_t row = share->head.end / call->row_length;
    for (uint64_t at = share->head.end; at < share->tail.begin; at += call->row_length)
      store_result(call, row++, reduce_piece(call, whole_row(call, at)));
  }
  share->tail_partial = reduce_piece(call, share->tail);
}

static void store_if_finished(const TeamCall *call, RowPiece piece, Partial aggregate) {
  if (!call->scans && !is_empty(piece) && ends_row(call, piece))
    store_result(call, piece.row_begin / call->row_length, aggregate);
}

static Partial after_head(const TeamCall *call, const Share *share, Partial carry) {
  return call->loops->combine(call->problem->op, carry, share->head_partial);
}

static Partial after_share(const TeamCall *call, const Share *share, Partial carry) {
  return is_empty(share->tail) ? after_head(call, share, carry) : share->tail_partial;
}

Partial combine_slices(const TeamCall *call) {
  Partial carry = call->loops->identity(call->problem->op);
  for (int slice = 0; slice < call->plan->grid; slice++) {
    Share *share = share_of(call, slice);
    share->carry = carry;
    store_if_finished(call, share->head, after_head(call, share, carry));
    store_if_finished(call, share->tail, share->tail_partial);
    carry = after_share(call, share, carry);
  }
  return carry;
}

Partial peek_slices(const TeamCall *call, int count) {
  Partial carry = call->loops->identity(call->problem->op);
  for (int slice = 0; slice < count; slice++)
    carry = after_share(call, share_of(call, slice), carry);
  return carry;
}

void scan_slice(const TeamCall *call, int slice, Partial carry) {
  const Share *share = share_of(call, slice);
  const Partial identity = call->loops->identity(call->problem->op);
  call->loops->scan(call->problem, call->buffers, share->head, carry);
  for (uint64_t at = share->head.end; at < share->tail.begin; at += call->row_length)
    call->loops->scan(call->problem, call->buffers, whole_row(call, at), identity);
  call->loops->scan(call->problem, call->buffers, share->tail, identity);
}

void scan_from_carries(const TeamCall *call) {
  const int grid = call->plan->grid;
#pragma omp parallel for num_threads(grid) schedule(static)
  for (int slice = 0; slice < grid; slice++) scan_slice(call, slice, share_of(call, slice)->carry);
}

void next_step(TeamCall *call, Partial aggregate) {
  uint64_t bits = 0; /* a narrower result fills the low bytes: CUDA hosts are little-endian */
  call->loops->store(call->problem->op, aggregate, &bits);
  call->weight = cb_step_weight(bits, ++call->step);
}
