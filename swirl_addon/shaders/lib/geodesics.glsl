// SPDX-License-Identifier: MIT
// Light round a Schwarzschild hole, in closed form. Lengths are in masses, u is 1 / r, and a ray
// obeys u'^2 = e^2 - u^2 + 2 u^3 along the angle that it has turned, where 1 / e is its impact
// parameter. `ray` holds u and u' at the camera, and e.

const float GEODESIC_CAPTURE = 0.19245009;  // e of the ray that circles for ever

// For a camera at rest at `u`, looking at an angle of this sine and cosine from the hole.
vec3 geodesic_ray(float u, float sine, float cosine) {
    float e = u * sqrt(1.0 - 2.0 * u) / max(sine, 1e-6);
    return vec3(u, e * cosine, e);
}

// Gauss's transformation of two amplitudes, as their sines and then their cosines.
vec4 geodesic_gauss(vec4 amplitudes, float complement) {
    vec2 s = amplitudes.xy;
    vec2 c = amplitudes.zw;
    vec2 delta = sqrt(c * c + complement * complement * s * s);
    vec2 shrink = (1.0 + complement) / (1.0 + delta);
    return vec4(s * shrink, c * sqrt(2.0 * shrink / (delta + complement)));
}

// The difference of two elliptic integrals of the first kind: two of Gauss's transformations, then
// the series. The amplitudes come as sines and cosines, and `complement` is sqrt(1 - k^2).
float geodesic_elliptic(vec2 sines, vec2 cosines, float complement) {
    vec2 s = sines;
    vec2 c = cosines;
    float k = complement;
    float gain = 1.0;
    for (int i = 0; i < 2; i++) {
        vec4 amplitudes = geodesic_gauss(vec4(s, c), k);
        float mean = 2.0 / (1.0 + k);
        s = amplitudes.xy;
        c = amplitudes.zw;
        gain *= mean;
        k = sqrt(k) * mean;
    }
    float between = atan(abs(s.x * c.y - c.x * s.y) + 1e-12, c.x * c.y + s.x * s.y);
    float m = 1.0 - k * k;
    return gain * (between + (0.25 + 0.140625 * m) * m * (between - s.x * c.x + s.y * c.y));
}

// The sine and cosine of a third of asin(x), by two Newton steps on the triple-angle formula.
vec2 geodesic_trisect(float x) {
    float w = sqrt(1.0 - x * x);
    float guess = 0.8660254 + w * (0.1647 - 0.0307254 * w);
    float c = (8.0 * guess * guess * guess + w) / (12.0 * guess * guess - 3.0);
    c = (8.0 * c * c * c + w) / (12.0 * c * c - 3.0);
    return vec2(x / (4.0 * c * c - 1.0), c);
}

// The angle turned on the way to infinity, by a ray that has a closest approach.
float geodesic_sweep_past(vec3 ray) {
    vec2 third = geodesic_trisect(clamp(ray.z / GEODESIC_CAPTURE, 1e-9, 0.99999));
    float s = third.x;
    float spread = s * third.y * 0.57735027;
    // The cubic's roots: below zero, the closest approach, and inside the photon sphere.
    vec3 root = vec3(-spread, spread, 0.5 - s * s) + s * s / 3.0;
    vec2 sines = sqrt(max(vec2(0.0, ray.x) - root.x, 1e-20) / (2.0 * spread));
    float inward = ray.y / (2.0 * spread * sines.y * sqrt(2.0 * max(root.z - ray.x, 1e-6)));
    vec2 cosines = vec2(-sqrt(root.y / (2.0 * spread)), clamp(inward, -1.0, 1.0));
    float complement = sqrt(max(root.z - root.y, 1e-6) / (root.z - root.x));
    return geodesic_elliptic(min(sines, 1.0), cosines, complement) / sqrt(0.5 * (root.z - root.x));
}

// The same for a ray that climbs out too steeply to have one, by Gauss's quadrature.
float geodesic_sweep_out(vec3 ray) {
    vec3 u = ray.x * vec3(0.11270167, 0.5, 0.88729833);
    vec3 slopes = sqrt(max(ray.z * ray.z - u * u * (1.0 - 2.0 * u), 1e-6));
    return ray.x * dot(vec3(5.0, 8.0, 5.0) / 18.0, 1.0 / slopes);
}

float geodesic_sweep(vec3 ray) {
    if (ray.z < GEODESIC_CAPTURE || ray.y > 0.0) {
        return geodesic_sweep_past(ray);
    }
    return geodesic_sweep_out(ray);
}

// u after each of two angles, from Weierstrass's function: its series at a quarter of the angle,
// doubled twice. Everything is scaled by that quarter, so that no power of it overflows.
vec2 geodesic_after(vec3 ray, vec2 angles) {
    vec2 z = 0.25 * angles;
    vec2 z2 = z * z;
    vec2 g2 = z2 * z2 / 12.0;
    vec2 g3 = (z2 / 216.0 - 0.25 * (ray.z * z) * (ray.z * z)) * z2 * z2;
    vec2 p = 1.0 + g3 / 28.0 + g2 * (0.05 + g2 / 1200.0 + g3 * (3.0 / 6160.0));
    vec2 q = -2.0 + g3 / 7.0 + g2 * (0.1 + g2 / 200.0 + g3 * (24.0 / 6160.0));
    for (int i = 0; i < 2; i++) {
        vec2 tangent = (6.0 * p * p - 0.5 * g2) / min(q, -1e-4);
        vec2 doubled = 0.25 * tangent * tangent - 2.0 * p;
        q = tangent * (p - doubled) - q;
        p = doubled;
    }
    vec2 shifted = max(p + (1.0 / 12.0 - 0.5 * ray.x) * z2, 1e-4);
    vec2 rise = ray.y * z;
    vec2 bend = (ray.x * (3.0 * ray.x - 1.0) * shifted + 0.5 * rise * rise) * z2;
    return ray.x + (bend - rise * q) / (2.0 * shifted * shifted);
}
