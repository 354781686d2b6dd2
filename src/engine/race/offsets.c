/* Ragged rows get their offsets only once the race is known to fit the device. */
#include "core/ragged.h"
#include "engine/race/stages.h"

#include <stdlib.h>

Status make_offsets(Race *race) {
  const cb_problem *problem = &race->setup.problem;
  const Geometry *geometry = race->setup.geometry;
  if (!problem->offset_bytes) return STATUS_OK;
  const size_t bytes = offsets_array(race)->memory.bytes;
  race->offsets = malloc(bytes);
  if (!race->offsets) {
    skip_for_host_memory(race, bytes, "offsets");
    return STATUS_OK;
  }
  if (geometry->offsets)
    memcpy(race->offsets, geometry->offsets, bytes);
  else
    generate_offsets(geometry->kind, problem, race->setup.seed, race->offsets);
  race->rows.offsets = race->offsets;
  race->rows.longest = longest_row(problem, &race->rows);
  return STATUS_OK;
}

void turn_offsets(Race *race, bool mirrored) {
  if (race->offsets && mirrored != race->offsets_are_mirrored)
    mirror_offsets(&race->setup.problem, race->offsets);
  race->offsets_are_mirrored = mirrored;
}

const DeviceArray *offsets_array(const Race *race) {
  return race->setup.problem.offset_bytes ? race->output - 1 : NULL;
}
