/* What people call a row's race and its candidate. */
#pragma once

#include "results/record.h"

/* Such as "reduce sum f32, n = 1024, steps 100" or "reverse inclusive-scan sum u8 to i32, n = 12,
 * shape 4x3, axis 0". Settings at their defaults are left out. */
void add_race_name(const Record *record, Buffer *out);

/* Such as "grid-sync block 64". */
void add_candidate_title(const Record *record, Buffer *out);
