/* The offsets of ragged rows, in host memory: rows + 1 integers of the problem's offset_bytes. */
#pragma once

#include "core/geometry.h"
#include "harness/rows.h"

/* It follows from n alone, so that runs with different seeds hold the same case. */
uint64_t ragged_row_count(RaggedKind kind, uint64_t n);

/* For a problem with that many segments. */
void generate_offsets(RaggedKind kind, const cb_problem *problem, uint64_t seed, void *offsets);

/* Puts the rows in the opposite order. */
void mirror_offsets(const cb_problem *problem, void *offsets);

uint64_t longest_row(const cb_problem *problem, const Rows *rows);
