"""Light round a black hole of mass 1, by brute force in Cartesian space."""

import numpy as np


def _pull(position, momentum_squared):
    r = np.linalg.norm(position, axis=-1, keepdims=True)
    return -3 * momentum_squared * position / r**5


def trace(camera, directions, pole=(0, 0, 1), stride=0.04, far=1e6):
    """For a camera at rest: each ray's last direction, whether it fell in, and the radii of its
    first two crossings of the plane across `pole` (NaN for none)."""
    distance = np.linalg.norm(camera)
    outward = np.asarray(camera) / distance
    radial = (directions @ outward)[:, None] * outward
    v = directions - radial + radial * np.sqrt(1 - 2 / distance)
    x = np.broadcast_to(camera, v.shape).astype(float)
    h2 = (np.cross(x, v) ** 2).sum(axis=-1, keepdims=True)
    crossings, count = np.full((len(v), 2), np.nan), np.zeros(len(v), int)
    while True:
        r = np.linalg.norm(x, axis=-1)
        live = np.flatnonzero((r > 2) & (r < far))
        if not len(live):
            return v / np.linalg.norm(v, axis=-1, keepdims=True), r <= 2, crossings
        p, q, h = x[live], v[live], h2[live]
        dt = stride * r[live, None] / np.linalg.norm(q, axis=-1, keepdims=True)
        k1 = _pull(p, h)
        k2 = _pull(p + q * dt / 2 + k1 * dt**2 / 8, h)
        k3 = _pull(p + q * dt + k2 * dt**2 / 2, h)
        x[live] = p + q * dt + (k1 + 2 * k2) * dt**2 / 6
        v[live] = q + (k1 + 4 * k2 + k3) * dt / 6
        before, after = p @ pole, x[live] @ pole
        crossed = (before * after < 0) & (count[live] < 2)
        share = (before[crossed] / (before - after)[crossed])[:, None]
        rays = live[crossed]
        place = p[crossed] + share * (x[rays] - p[crossed])
        crossings[rays, count[rays]] = np.linalg.norm(place, axis=-1)
        count[rays] += 1


def through_wormhole(depth, angles, tube, stride=0.01):
    """For an eye `depth` from the middle of an Ellis wormhole of throat radius 1, with a tube that
    reaches `tube` each way: the angle that each ray turns round it, and whether it passes."""

    def rates(state):
        along, speed, _ = state
        flare = np.sign(along) * np.maximum(abs(along) - tube, 0)
        return np.array([speed, b**2 * flare / (1 + flare**2) ** 2, b / (1 + flare**2)])

    b = np.hypot(1, max(depth - tube, 0)) * np.sin(angles)
    state = np.array([depth + 0 * angles, -np.cos(angles), 0 * angles])
    while (is_live := abs(state[0]) < 1e6).any():
        step = stride * np.maximum(abs(state[0]) - tube, 1) * is_live
        k1 = rates(state)
        k2 = rates(state + step / 2 * k1)
        k3 = rates(state + step / 2 * k2)
        state = state + step / 6 * (k1 + 2 * k2 + 2 * k3 + rates(state + step * k3))
    return state[2], state[0] < 0
