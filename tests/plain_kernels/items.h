// The tests change this, to see that a header is watched.
#define TILED_ITEMS 4
