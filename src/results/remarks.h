/* A note is remarks with "; " between them. A table shows those that its rows share once. */
#pragma once

#include "core/buffer.h"

/* Each removes from `note` the remarks that `other` lacks, or those that it has. */
void keep_shared_remarks(Buffer *note, const char *other);
void drop_shared_remarks(Buffer *note, const char *other);
