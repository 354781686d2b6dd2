"""The compiler kept what `coopbench sync` times: read from the machine code, with no GPU."""

import collections
import re

import pytest

from support.machine_code import dump

UNROLL = 32
FAMILIES = ("warp_barriers", "warp_exchanges", "block_barriers", "grid_barriers")


def read_opcodes(listing, kernels):
    """Adds kernels[mechanism's C++ name][compute capability] = its timed kernel's opcodes."""
    cc, opcodes = 0, []
    for line in listing.splitlines():
        if found := re.search(r"code for sm_(\d+)", line):
            cc = int(found[1])
        elif "Function :" in line:
            opcodes = []
            if found := re.search(r"repeat_(?:barrier|exchange)INS_\d+(\w+?)EEE", line):
                kernels[found[1]][cc] = opcodes
        elif found := re.match(r"\s+/\*[0-9a-f]{4}\*/\s+(?:\{\s+)?(?:@!?U?P\w+\s+)?([\w.]+)", line):
            opcodes.append(found[1])


@pytest.fixture(scope="module")
def count():
    """count(mechanism, pattern): how many opcodes match, for each architecture that was built."""
    kernels = collections.defaultdict(dict)
    for family in FAMILIES:
        read_opcodes(dump(f"sync/{family}.cu", "sass"), kernels)

    def matches(mechanism, pattern, min_cc=70):
        builds = [opcodes for cc, opcodes in kernels[mechanism].items() if cc >= min_cc]
        if not any(cc >= min_cc for cc in kernels["Block"]):
            pytest.skip(f"needs machine code for sm_{min_cc} or later")
        return {sum(bool(re.match(pattern, opcode)) for opcode in opcodes) for opcodes in builds}

    return matches


@pytest.mark.parametrize("mechanism", ["Syncwarp", "Tile", "Coalesced"])
def test_both_branches_of_a_warp_keep_every_barrier(count, mechanism):
    # Before sm_90 each barrier calls one shared WARPSYNC.
    assert min(count(mechanism, "WARPSYNC")) >= 1
    assert min(count(mechanism, "WARPSYNC|CALL")) >= 2 * UNROLL


@pytest.mark.parametrize(
    ("mechanism", "opcode"),
    [
        ("Shuffle", "SHFL"),
        ("Ballot", "VOTE"),
        ("Match", "MATCH"),
        ("PlainAtomic", "ATOM"),
        ("AggregatedAtomic", "ATOM"),
        ("AggregatedAtomic", "SHFL"),
        ("Block", r"BAR\.SYNC"),
    ],
)
def test_every_repeat_is_an_instruction(count, mechanism, opcode):
    assert min(count(mechanism, opcode)) >= UNROLL


def test_the_plain_atomic_is_not_aggregated(count):
    assert count("PlainAtomic", "VOTE|MATCH|SHFL|POPC|REDUX") == {0}


def test_every_cluster_barrier_arrives_and_waits(count):
    assert count("Cluster", "UCGABAR_ARV", 90) == count("Cluster", "UCGABAR_WAIT", 90) == {UNROLL}


def test_the_grid_barrier_waits_for_an_atomic(count):
    assert min(count("Grid", "ATOM")) >= 1


def test_the_software_barrier_releases_and_acquires_without_waiting_for_an_atomic(count):
    assert count("Software", r"MEMBAR\.ALL\.GPU") == {1}
    assert count("Software", r"REDG?\.") == {1}
    assert min(count("Software", r"CCTL\.IVALL")) >= 1
    assert count("Software", r"ATOM|MEMBAR\.SC") == {0}
