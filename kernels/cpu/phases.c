#include "phases.h"

#include "cg.h"
#include "team.h"

int plan_call(const cb_problem *problem, const cb_device *device, cb_plan *plan) {
  const int status = plan_team(problem, device, plan);
  plan->scratch_bytes = problem->algo == CB_CG ? solver_scratch_bytes(problem, plan)
                                               : sizeof(Scratch) + (2 * sizeof(Share) * plan->grid);
  return status;
}

TeamCall start_call(const cb_problem *problem, const cb_plan *plan, const cb_buffers *buffers) {
  return (TeamCall){.problem = problem,
                    .plan = plan,
                    .buffers = buffers,
                    .loops = loops_for(problem),
                    .scratch = buffers->scratch,
                    .scans = problem->algo != CB_REDUCE,
                    .weight = 1};
}

static Share *share_of(const TeamCall *call, int slice) {
  return &call->scratch->shares[(call->step % 2 * call->plan->grid) + slice];
}

/* How many elements the earlier rows have. */
static uint64_t row_start(const TeamCall *call, uint64_t row) {
  const cb_problem *problem = call->problem;
  if (problem->offset_bytes) return cb_row_offset(problem, call->buffers->row_offsets, row);
  return row * (problem->n / problem->segments);
}

/* The row of the last element before a boundary between slices. Empty rows go with the element
 * after them, or with the last slice. */
static uint64_t row_before(const TeamCall *call, int boundary, uint64_t elements) {
  uint64_t row = 0, end = call->problem->segments;
  if (boundary == call->plan->grid) return end - 1;
  while (row + 1 < end) {
    const uint64_t middle = row + ((end - row) / 2);
    *(row_start(call, middle) < elements ? &row : &end) = middle;
  }
  return row;
}

static inline RowPiece whole_row(const TeamCall *call, uint64_t number) {
  const cb_row row = cb_row_at(call->problem, call->buffers->row_offsets, number);
  return (RowPiece){row, 0, row.length};
}

static RowPiece piece_within(const TeamCall *call, uint64_t row, Slice slice) {
  const uint64_t start = row_start(call, row);
  RowPiece piece = whole_row(call, row);
  if (slice.begin > start) piece.begin = slice.begin - start;
  if (slice.end - start < piece.end) piece.end = slice.end - start;
  return piece;
}

static bool has_head(const Share *share) { return share->head_row < share->tail_row; }

static inline Partial partial_of(const TeamCall *call, RowPiece piece) {
  /* No carry leaves the end of a row, so a scan has no use for that aggregate. */
  if (call->scans && piece.end == piece.row.length) return call->loops->identity(call->problem->op);
  return reduce_piece(call->problem, call->buffers, piece, call->weight);
}

static void store_result(const TeamCall *call, uint64_t row, const Partial *result) {
  if (call->scans) return;
  const size_t size = cb_dtype_size(cb_output_dtype(call->problem));
  char *out = call->buffers->out;
  call->loops->store(call->problem, result, out + ((row + call->step) * size));
}

void reduce_slice(const TeamCall *call, int slice) {
  const Slice own = team_slice(call->problem, call->plan, slice);
  Share *share = share_of(call, slice);
  share->head_row = row_before(call, slice, own.begin);
  share->tail_row = row_before(call, slice + 1, own.end);
  share->head = piece_within(call, share->head_row, own);
  share->tail = piece_within(call, share->tail_row, own);
  if (has_head(share)) share->head_partial = partial_of(call, share->head);
  for (uint64_t row = share->head_row + 1; row < share->tail_row && !call->scans; row++) {
    const Partial result = partial_of(call, whole_row(call, row));
    store_result(call, row, &result);
  }
  share->tail_partial = partial_of(call, share->tail);
}

static Partial after_share(const TeamCall *call, const Share *share, Partial carry) {
  return has_head(share) ? share->tail_partial
                         : call->loops->combine(call->problem->op, carry, share->tail_partial);
}

Partial combine_slices(const TeamCall *call) {
  Partial carry = call->loops->identity(call->problem->op);
  for (int slice = 0; slice < call->plan->grid; slice++) {
    Share *share = share_of(call, slice);
    share->carry = carry;
    if (has_head(share)) {
      const Partial result = call->loops->combine(call->problem->op, carry, share->head_partial);
      store_result(call, share->head_row, &result);
    }
    carry = after_share(call, share, carry);
  }
  store_result(call, call->problem->segments - 1, &carry);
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
  if (has_head(share)) scan_piece(call->problem, call->buffers, share->head, carry);
  for (uint64_t row = share->head_row + 1; row < share->tail_row; row++)
    scan_piece(call->problem, call->buffers, whole_row(call, row), identity);
  scan_piece(call->problem, call->buffers, share->tail, has_head(share) ? identity : carry);
}

void scan_from_carries(const TeamCall *call) {
  const int grid = call->plan->grid;
#pragma omp parallel for num_threads(grid) schedule(static)
  for (int slice = 0; slice < grid; slice++) scan_slice(call, slice, share_of(call, slice)->carry);
}

void next_step(TeamCall *call, Partial aggregate) {
  uint64_t bits = 0; /* a narrower result fills the low bytes: CUDA hosts are little-endian */
  call->loops->store(call->problem, &aggregate, &bits);
  call->weight = cb_step_weight(bits, ++call->step);
}
