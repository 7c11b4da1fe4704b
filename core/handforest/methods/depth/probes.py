"""Banks of depth comparisons. See `Forest.probes`."""

import numpy as np

from handforest.features.probes import channel_probes, rival_probes
from handforest.methods.depth import overview, region


def finder_probes() -> np.ndarray:
    """The overview's channels are comparisons already. These read each, and compare neighbours."""
    points = 1 + np.arange(len(overview.RADII) * overview.N_SPOKES).reshape(-1, overview.N_SPOKES)
    summaries = np.arange(points.size + 1, len(overview.CHANNELS)).reshape(len(points), -1)
    pairs: list[tuple[np.ndarray, np.ndarray | int]] = [
        (points, 0),
        (points, 0),  # listed again, to be tried more often
        *[(summaries, 0)] * 4,
        (summaries[1:], summaries[:-1]),
        (points[1:], points[:-1]),
        (points[:, ::2], np.roll(points, 2, axis=1)[:, ::2]),
    ]
    channels = np.concatenate(
        [np.stack(np.broadcast_arrays(*pair), axis=-1).reshape(-1, 2) for pair in pairs]
    )
    return np.pad(channels[..., None], ((0, 0), (0, 0), (0, 2))).astype(np.int16)


def region_probes(reach: int, guided: bool, rng: np.random.Generator) -> np.ndarray:
    """Random probes for the labeller. The counts set how often each sort is tried."""
    channel = region.CHANNELS.index
    banks = [
        _against_centre(channel("depth"), 500, reach, rng),
        _pairs(channel("depth"), 300, reach, rng),
        _against_centre(channel("surroundings"), 150, reach, rng),
        _values(channel("depth"), 60, reach, rng),
        _values(channel("thickness"), 300, reach, rng),
        _against_centre(channel("thickness"), 100, reach, rng),
        *(_values(channel(f"found {part}"), 120, reach, rng) for part in ("hand", "digit", "forearm")),
        *(_values(channel(name), 40, 0, rng) for name in ("along", "across")),
        *(_values(channel(name), 25, 0, rng) for name in ("seed area", "filled area")),
    ]
    if guided:  # its maps are right to within a few cells, so they are read close by
        found = [channel(f"found {part}") for part in ("hand", "digit", "forearm", "thumb")]
        banks = [bank[::2] for bank in banks] + [_against_centre(channel("depth"), 200, 5, rng)]
        banks += [channel_probes(found, 4), rival_probes(found, 4, 2)]
    return np.concatenate(banks)


def per_pixel_probes(reach: int) -> np.ndarray:
    """Eq. 5 of the second paper: every offset within `reach`, less the centre."""
    offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
    depth = region.CHANNELS.index("depth")
    return _bank(depth, offsets, depth, 0 * offsets)


def _offsets(count: int, reach: int, rng: np.random.Generator) -> np.ndarray:
    """Denser near the centre, where a pixel's difference matters more."""
    radii, angles = reach * rng.random(count) ** 1.5, rng.uniform(0, 2 * np.pi, count)
    return np.rint(radii[:, None] * np.stack([np.sin(angles), np.cos(angles)], axis=1))


def _against_centre(channel: int, count: int, reach: int, rng: np.random.Generator) -> np.ndarray:
    return _bank(channel, _offsets(count, reach, rng), channel, np.zeros((count, 2)))


def _pairs(channel: int, count: int, reach: int, rng: np.random.Generator) -> np.ndarray:
    return _bank(channel, _offsets(count, reach, rng), channel, _offsets(count, reach // 2, rng))


def _values(channel: int, count: int, reach: int, rng: np.random.Generator) -> np.ndarray:
    return _bank(channel, _offsets(count, reach, rng), 0, np.zeros((count, 2)))


def _bank(first: int, first_offsets: np.ndarray, second: int, second_offsets: np.ndarray) -> np.ndarray:
    sides = np.insert(first_offsets, 0, first, axis=1), np.insert(second_offsets, 0, second, axis=1)
    return np.stack(sides, axis=1).astype(np.int16)
