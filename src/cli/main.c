/* Apart from the rest, which Python also loads as a library. */
#include "cli/program.h"

int main(int argc, char **argv) { return engine_main(argc, argv); }
