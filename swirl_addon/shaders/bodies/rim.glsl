// SPDX-License-Identifier: MIT
// For the bodies that cling to the rim.

// The seconds by which a point lags behind a portal that moves.
float body_lag(float seconds) {
    return seconds * (1.0 - u_body_follow);
}

// How much of a point shows from straight in front.
float body_seen(vec4 anchor) {
    return anchor.z < 0.0 ? 1.0 - EFFECT_hides(anchor.xy) : 1.0;
}
