// Chooses the tiles and the link of the on-chip solver.
#include "solver/on_chip.cuh"

#include <vector>

namespace coopbench::solver {

template <class T> struct Form {
  enum Reach { BLOCK, CLUSTER, GRID } reach;
  int thread_rows, block;
  void (*kernel)(Tiling, SolverCall<T>);
  size_t (*link_shared_bytes)(unsigned slots);
};

template <class T, template <class> class Link, int ROWS>
void add_forms(std::vector<Form<T>> &forms, std::initializer_list<int> blocks) {
  const auto reach = std::is_same_v<Link<T>, NoLink<T>>     ? Form<T>::BLOCK
                     : std::is_same_v<Link<T>, GridLink<T>> ? Form<T>::GRID
                                                            : Form<T>::CLUSTER;
  for (const int block : blocks)
    forms.push_back({reach, ROWS, block, solve_on_chip<T, ROWS, Link<T>>, Link<T>::shared_bytes});
}

// From the fastest on H100 to the roomiest. The first that holds the grid is used.
template <class T> std::vector<Form<T>> forms() {
  std::vector<Form<T>> all;
  add_forms<T, NoLink, 4>(all, {64, 128});
  add_forms<T, NoLink, 8>(all, {128, 256});
  if constexpr (sizeof(T) == 8) { // in f32 a cluster is slower than a grid
    add_forms<T, ClusterLink, 4>(all, {128});
    add_forms<T, ClusterLink, 8>(all, {128, 256});
  }
  add_forms<T, GridLink, 2>(all, {256});
  add_forms<T, GridLink, 4>(all, {256, 384});
  add_forms<T, GridLink, 8>(all, {256, 384, 512});
  add_forms<T, GridLink, 16>(all, {384, 512});
  if constexpr (sizeof(T) == 4) add_forms<T, GridLink, 32>(all, {384, 512});
  return all;
}

// The fewest tiles, and of those the smallest halo, that leave no thread two of the halo's points.
// There are no tiles if none does.
static Tiling tiling_for(Extent extent, int thread_rows, int block) {
  Tiling best{};
  for (int columns = 2; block % columns == 0; columns *= 2) {
    const int rows = block / columns * thread_rows;
    const Tiling tiling{int(extent.height),
                        int(extent.width),
                        rows,
                        columns,
                        int(divide_up(extent.width, columns)),
                        int(divide_up(extent.height, rows))};
    // Narrow tiles make a warp's lanes share the banks of shared memory.
    const bool needlessly_narrow = columns < 16 && columns < extent.width;
    if (tiling.halo_points() > block || needlessly_narrow) continue;
    if (best.tiles() == 0 || std::pair(tiling.tiles(), tiling.halo_points()) <=
                                 std::pair(best.tiles(), best.halo_points()))
      best = tiling;
  }
  return best;
}

template <class T> struct OnChip {
  Form<T> form;
  Tiling tiling;

  int plan(Planning &planning, Extent extent) {
    // Tiles are counted and indexed with ints. No GPU holds anything near this many points.
    if (planning.problem.n <= INT32_MAX / 4)
      for (const Form<T> &candidate : forms<T>()) {
        form = candidate;
        tiling = tiling_for(extent, form.thread_rows, form.block);
        const int status = try_form(planning);
        if (status != REFUSED) return status;
      }
    return refuse(planning, "the vectors do not fit on chip");
  }

  int enqueue(const SolverCall<T> &call) const {
    auto launch = KernelLaunch(call.stream, tiling.tiles(), form.block).shared(shared_bytes());
    if (form.reach == Form<T>::CLUSTER) launch.cluster(tiling.tiles());
    if (form.reach == Form<T>::GRID) launch.cooperative();
    return launch(form.kernel, tiling, call);
  }

private:
  size_t shared_bytes() const {
    return solver_shared_bytes<T>(tiling, form.thread_rows) +
           form.link_shared_bytes(tiling.halo_points());
  }

  int try_form(Planning &planning) const {
    auto &[problem, gpu, plan, refusal] = planning;
    plan.block = form.block;
    plan.grid = tiling.tiles();
    if (plan.grid == 0 || plan.grid > (form.reach == Form<T>::BLOCK ? 1 : gpu.sm_count))
      return REFUSED;
    size_t budget = 0;
    CB_TRY(shared_budget(form.kernel, 1, budget));
    if (shared_bytes() > budget) return REFUSED;

    unsigned most = 1;
    const char *where = "one block";
    if (form.reach == Form<T>::CLUSTER) {
      // A cluster uses few SMs, and later GPUs may have slow doubles.
      if (gpu.cc != 90) return REFUSED;
      CB_TRY(largest_cluster(planning, form.kernel, most));
      where = "one cluster";
    } else if (form.reach == Form<T>::GRID) {
      CB_TRY(co_resident_blocks(planning, form.kernel, shared_bytes(), most));
      plan.scratch_bytes = GridLink<T>::scratch_bytes(plan.grid, tiling.halo_points());
      where = "a cooperative grid";
    }
    if (plan.grid > static_cast<int>(most)) return REFUSED;
    snprintf(refusal, sizeof refusal, "on chip, in %s", where);
    return cudaSuccess;
  }
};

} // namespace coopbench::solver

const cb_strategy cb_cg_on_chip = coopbench::solver::make_solver<coopbench::solver::OnChip>(
    "on-chip", "one kernel, with the vectors in registers and shared memory");
