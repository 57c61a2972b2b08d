// SPDX-License-Identifier: MIT
// A closed shape whose longer side runs from -1 to 1. Its edge coordinate is 1 on the outline and
// changes with the distance from it, so that a rim has an even width.

const float OUTLINE_EXTENT = 1.2;  // of a custom outline's image

vec2 outline_half() {
    bool is_square = u_outline == OUTLINE_CIRCLE || u_outline == OUTLINE_POLYGON || u_outline == OUTLINE_CUSTOM;
    return is_square ? vec2(1.0) : vec2(min(u_proportion, 1.0), min(1.0 / u_proportion, 1.0));
}

float outline_narrowest() {
    return min(outline_half().x, outline_half().y);
}

// From -1 to 1, with sharp corners and no period to see.
float outline_zigzag(float x) {
    vec3 waves = abs(fract(x * vec3(1.7, 4.3, 10.1) + vec3(0.3, 0.1, 0.7)) - 0.5) - 0.25;
    return dot(waves, vec3(2.2, 1.2, 0.6));
}

float outline_box(vec2 p, float corner) {
    vec2 q = abs(p) - outline_half() + corner;
    return length(max(q, 0.0)) + min(max(q.x, q.y), 0.0) - corner;
}

float outline_polygon(vec2 p) {
    float sector = FX_TAU / u_sides;
    float angle = mod(FX_TAU * fx_turns(p) + 0.5 * FX_PI, sector) - 0.5 * sector;
    float corner = 0.9 * u_corner;
    vec2 q = length(p) * vec2(cos(angle), abs(sin(angle)))
        - (1.0 - corner) * vec2(cos(0.5 * sector), sin(0.5 * sector));
    return (q.y > 0.0 ? length(q) : q.x) - corner;
}

float outline_oval(vec2 p) {
    float level = length(p / outline_half());
    float steepness = length(p / (outline_half() * outline_half()));
    return (level - 1.0) * (level + 1e-4) / (steepness + 1e-4 / outline_narrowest());
}

float outline_rift(vec2 p) {
    vec2 q = u_proportion > 1.0 ? p.yx : p;
    float across = abs(q.x - 0.16 * u_jaggedness * outline_zigzag(0.6 * q.y));
    float ragged = 1.0 + 0.45 * u_jaggedness * outline_zigzag(q.y + 3.0 * step(0.0, q.x));
    return 0.85 * (across - 0.8 * outline_narrowest() * (1.0 - q.y * q.y) * ragged);
}

float outline_custom(vec2 p) {
    vec2 at = clamp(0.5 + p * (0.5 / OUTLINE_EXTENT), 0.02, 0.98);
    return max(0.4 + 0.8 * t_outline_image(at), max(abs(p.x), abs(p.y)) - 0.02);
}

// A thin shape gets a thin rim.
float outline_depth() {
    return min(2.5 * outline_narrowest(), 1.0);
}

float outline_edge(vec2 p) {
    if (u_outline == OUTLINE_CIRCLE) {
        return length(p);
    }
    if (u_outline == OUTLINE_CUSTOM) {
        return outline_custom(p);
    }
    if (u_outline == OUTLINE_RIFT) {
        return max(1.0 + outline_rift(p) / outline_depth(), max(abs(p.x), abs(p.y)));
    }
    float corner = u_outline == OUTLINE_ARCH ? (p.y > 0.0 ? 1.0 : 0.3 * u_corner) : u_corner;
    float beyond = u_outline == OUTLINE_POLYGON ? outline_polygon(p)
        : u_outline == OUTLINE_OVAL ? outline_oval(p) : outline_box(p, corner * outline_narrowest());
    return 1.0 + beyond / outline_depth();
}

// From 0 in the middle to 1 on the outline, for a pattern to fill it.
float outline_radius(vec2 p) {
    float level = length(p / outline_half());
    if (u_outline == OUTLINE_RECTANGLE || u_outline == OUTLINE_ARCH || u_outline == OUTLINE_POLYGON) {
        float within = level * outline_narrowest();
        float beyond = (outline_edge(p) - 1.0) * outline_depth();
        return within / (within - min(beyond, 0.0) + FX_TINY) + max(beyond, 0.0);
    }
    return level;
}

// How far round it a point lies, counterclockwise from the bottom.
float outline_along(vec2 p) {
    return fract(fx_turns(p / outline_half()) + 0.75);
}

// A point near the outline, that far round.
vec2 outline_near(float along) {
    if (u_outline == OUTLINE_CUSTOM) {
        float column = (floor(along * 511.99) + 0.5) / 512.0;
        vec2 stored = vec2(t_outline_image(vec2(column, 0.5 / 512.0)), t_outline_image(vec2(column, 1.5 / 512.0)));
        return (stored - 0.5) * (2.0 * OUTLINE_EXTENT);
    }
    vec2 way = vec2(sin(FX_TAU * along), -cos(FX_TAU * along));
    bool is_boxy = u_outline == OUTLINE_RECTANGLE || u_outline == OUTLINE_ARCH;
    return way * outline_half() * (is_boxy ? 0.88 / max(abs(way.x), abs(way.y)) : 0.88);
}
