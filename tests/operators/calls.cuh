// Calls an algorithm of the header library, and counts its right and wrong answers.
#pragma once

#include "coopbench/launch.cuh"
#include "guarded_array.cuh"

#include <map>
#include <string>

using namespace coopbench;

struct CallCounts {
  int right, wrong;
};
using CountsByName = std::map<std::string, CallCounts>;

// The second call finds the scratch as the first left it.
template <class Algorithm, class T, class MakeCall>
void check_two_calls(const std::string &name, CallCounts &counts, Planning planning,
                     const GuardedArray<T> &out,
                     const std::vector<const std::vector<T> *> &expected, MakeCall make_call) {
  const ProblemShape &problem = planning.problem;
  const int status = Algorithm::plan(planning);
  if (status == REFUSED) return;
  require(status);
  const GuardedArray<char> scratch(planning.plan.scratch_bytes, 0);
  const CallContext context{problem, planning.plan, scratch.data(), nullptr};
  require(Algorithm::prepare(make_call(context, 0)));
  for (int call = 0; call < 2; call++) {
    out.wipe();
    require(Algorithm::enqueue(make_call(context, call)));
    if (out.holds(*expected[call]) && scratch.holds({})) {
      counts.right++;
    } else if (counts.wrong++ == 0) {
      fprintf(stderr,
              "%s is wrong on %zu items in %zu rows, stride %zu, %u bytes into a line, block %d, "
              "grid %d, %u steps\n",
              name.c_str(), problem.n, problem.rows, problem.stride, problem.lead_bytes,
              problem.block, problem.grid, problem.steps);
    }
  }
}

inline void print_header() { puts("operator,algorithm,right,wrong"); }

// Leaves out the algorithms that refused every case.
inline void print_counts(const char *name, const CountsByName &counts) {
  for (const auto &[algorithm, count] : counts)
    if (count.right + count.wrong > 0)
      printf("%s,%s,%d,%d\n", name, algorithm.c_str(), count.right, count.wrong);
}
