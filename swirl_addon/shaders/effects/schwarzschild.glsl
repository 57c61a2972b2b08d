// SPDX-License-Identifier: MIT
// A non-rotating black hole. Each pixel's ray stays in one plane through the hole, spanned by
// `home` (from the hole to the camera) and `ahead` (the way the ray sets off round it).

// The near side of the disc looks larger than it is.
float schwarzschild_bounds() {
    return min(1.25 * u_disc_size * u_mass, u_radius);
}

float schwarzschild_horizon() {
    return 2.0 * u_mass;
}

vec2 schwarzschild_extent() {
    // A flipbook's warp must end inside its cell.
    float limit = u_view_has_camera > 0.5 ? u_radius : schwarzschild_bounds();
    return vec2(u_mass > 0.0 ? limit : 0.0, 1e9);
}

float schwarzschild_window(vec2 uv) {
    float extent = schwarzschild_extent().x;
    return extent > 0.0 ? 1.0 - smoothstep(0.5, 1.0, length(fx_offset(uv)) / max(extent, 1e-9)) : 0.0;
}

// 1 / r at the camera, which is kept just outside the photon sphere.
float schwarzschild_nearness(vec3 home) {
    return clamp(u_mass * u_view_scale * -home.z / u_view_focal, 1e-7, 1.0 / 3.05);
}

vec3 schwarzschild_ahead(vec3 direction, vec3 home) {
    vec3 aside = direction - dot(direction, home) * home;
    return aside / max(length(aside), 1e-9);
}

// The ray's angle round the hole at infinity, had the lens `amount` of its true power.
float schwarzschild_exit(float sweep, float angle, float amount) {
    return mix(FX_PI - angle, sweep, amount);
}

float schwarzschild_shadow(float nearness) {
    float sine = min(nearness * sqrt(1.0 - 2.0 * nearness) / GEODESIC_CAPTURE, 0.99999);
    return atan(sine, sqrt(1.0 - sine * sine));
}

vec2 schwarzschild_source(vec2 uv) {
    vec3 direction = sky_direction(uv);
    vec3 home = -sky_direction(fx_center());
    vec3 ahead = schwarzschild_ahead(direction, home);
    float angle = atan(dot(direction, ahead), -dot(direction, home));
    float nearness = schwarzschild_nearness(home);
    float sweep = geodesic_sweep(geodesic_ray(nearness, sin(angle), cos(angle)));
    float amount = u_strength * schwarzschild_window(uv) * step(schwarzschild_shadow(nearness), angle);
    // An offset map cannot hold rays that turn right round: they stop a frame's width out.
    float exit = min(schwarzschild_exit(sweep, angle, amount), FX_PI + atan(1.0, u_view_focal));
    return sky_frame_uv(cos(exit) * home + sin(exit) * ahead);
}

// The disc's axis, and the direction in its plane that its angle counts from.
vec3 schwarzschild_pole() {
    vec3 tilted = vec3(fx_rotate(vec2(0.0, cos(u_tilt)), u_roll), -sin(u_tilt));
    return u_view_has_camera > 0.5 ? u_view_pole : tilted;
}

vec3 schwarzschild_meridian() {
    return u_view_has_camera > 0.5 ? u_view_meridian : vec3(cos(u_roll), sin(u_roll), 0.0);
}

// Where the ray first crosses the disc's plane, as an angle round the hole.
float schwarzschild_crossing(vec3 home, vec3 ahead) {
    float rise = dot(ahead, schwarzschild_pole());
    return mod(atan(-dot(home, schwarzschild_pole()), abs(rise) < 1e-9 ? 1e-9 : rise), FX_PI);
}

// The angle of `place` round the disc.
float schwarzschild_turns(vec3 place) {
    vec3 meridian = schwarzschild_meridian();
    return fx_turns(vec2(dot(place, meridian), dot(place, cross(meridian, schwarzschild_pole()))));
}

// u where the ray crosses the disc's plane, first and second; 0 if it never does.
vec2 schwarzschild_crossings(vec3 ray, float sweep, float first) {
    // A ray that falls in is inside the disc's inner edge by this angle.
    float last = ray.z >= GEODESIC_CAPTURE && ray.y > 0.0 ? 0.3 / ray.z : sweep;
    vec2 angles = vec2(first, first + FX_PI);
    return geodesic_after(ray, min(angles, last)) * step(angles, vec2(last));
}

bool schwarzschild_on_disc(float u) {
    return u > 1.0 / u_disc_size && u < 1.0 / ACCRETION_INNER;
}

vec4 schwarzschild_coordinates(vec2 uv) {
    vec3 direction = sky_direction(uv);
    vec3 home = -sky_direction(fx_center());
    vec3 ahead = schwarzschild_ahead(direction, home);
    vec3 ray = geodesic_ray(schwarzschild_nearness(home), dot(direction, ahead), -dot(direction, home));
    float first = schwarzschild_crossing(home, ahead);
    vec2 u = schwarzschild_crossings(ray, geodesic_sweep(ray), first);
    vec2 hit = schwarzschild_on_disc(u.x) ? vec2(u.x, 1.0) : vec2(u.y, -1.0);
    float turns = schwarzschild_turns(hit.y * (cos(first) * home + sin(first) * ahead));
    vec2 gas = accretion_gas_uv(1.0 / clamp(hit.x, 1e-3, 1.0), turns) + vec2(0.0, accretion_traveled().x);
    vec2 source = schwarzschild_source(uv);
    return vec4(source, schwarzschild_on_disc(hit.x) ? gas : source);
}

// The disc where the ray meets it, at `u` in the direction `place`. A pixel spans `blur` there.
vec4 schwarzschild_hit(float u, vec3 place, float momentum, float camera_u, float blur) {
    float r = 1.0 / clamp(u, 1.0 / u_disc_size, 1.0 / ACCRETION_INNER);
    if (!schwarzschild_on_disc(u)) {
        return vec4(0.0);
    }
    float detail = 1.0 / (1.0 + fx_square(3.0 * u_rings * blur / r));
    return accretion_color(r, schwarzschild_turns(place), accretion_shift(r, momentum, camera_u), detail);
}

// The disc's first two images, and a thin ring that stands for all the later ones.
vec4 schwarzschild_disc(vec3 ray, float sweep, vec3 home, vec3 ahead, float ring, float pixel) {
    // A ray never comes nearer than a mass or so inside its impact parameter.
    if (ray.z * (u_disc_size + 1.5) < 1.0) {
        return vec4(0.0);
    }
    float first = schwarzschild_crossing(home, ahead);
    vec2 u = schwarzschild_crossings(ray, sweep, first);
    vec3 place = cos(first) * home + sin(first) * ahead;
    float momentum = dot(cross(home, ahead), schwarzschild_pole()) / ray.z;
    // Roughly: a pixel spans more of the disc at a grazing angle, and after a long way round.
    float grazing = fx_square(max(cos(first), 0.0)) / (2.0 * abs(dot(home, schwarzschild_pole())) + 0.1);
    vec2 past_side = max(first + vec2(-0.5, 0.5) * FX_PI, 0.0);
    vec2 blur = (1.0 + vec2(grazing, 0.0) + 2.0 * past_side * past_side) * (pixel / ray.x);
    vec4 near = schwarzschild_hit(u.x, place, momentum, ray.x, blur.x);
    vec4 far = schwarzschild_hit(u.y, -place, momentum, ray.x, blur.y);
    if (ring > 1e-3) {
        far.rgb += (1.0 - far.a) * ring * accretion_light(9.0, accretion_shift(9.0, momentum, ray.x));
    }
    return near + (1.0 - near.a) * far;
}

vec4 schwarzschild_color(vec2 uv) {
    vec3 direction = sky_direction(uv);
    vec3 home = -sky_direction(fx_center());
    vec3 ahead = schwarzschild_ahead(direction, home);
    float sine = dot(direction, ahead);
    float cosine = -dot(direction, home);
    float angle = atan(sine, cosine);
    vec3 ray = geodesic_ray(schwarzschild_nearness(home), sine, cosine);
    float sweep = geodesic_sweep(ray);
    float window = schwarzschild_window(uv);
    float pixel = (u_view_has_camera > 0.5 ? u_view_pixel : max(u_picture_texel.y, 1e-4)) / u_view_focal;
    pixel = min(pixel, 0.01);
    float past_shadow = angle - schwarzschild_shadow(ray.x);

    float exit = schwarzschild_exit(sweep, angle, u_strength * window);
    vec3 bent = cos(exit) * home + sin(exit) * ahead;
    float winding = 1.0 - min(ray.z / GEODESIC_CAPTURE, 0.999) * smoothstep(-0.2, 0.2, cosine);
    float weak = 2.0 * ray.x * (1.0 + cosine) / max(sine * sine, 1e-12);
    float stretch = 1.0 + min(u_strength * window * weak / winding, 1e4);
    float margin = clamp(0.5 * (exit + angle - FX_PI) * u_view_focal, 1e-6, 0.1);
    vec4 color = sky_color(bent, cross(home, ahead), stretch, pixel, margin, uv);
    float is_there = min(16.0 * window, 1.0);
    color = mix(color, vec4(0.0, 0.0, 0.0, 1.0), is_there * clamp(0.5 - past_shadow / pixel, 0.0, 1.0));

    if (u_use_disc == ON) {
        // Spread over a pixel at least, and dimmed to match, so that it does not break up.
        float thin = 0.04 * ray.x;
        float wide = max(thin, 0.8 * pixel);
        float ring = u_photon_ring * thin / wide * exp(-min(fx_square((past_shadow - thin) / wide), 60.0));
        vec4 disc = is_there * schwarzschild_disc(ray, sweep, home, ahead, ring, pixel);
        color = disc + (1.0 - disc.a) * color;
    }
    if (u_debug == DEBUG_DEFLECTION) {
        return vec4(vec3(step(0.0, past_shadow) * (exit + angle - FX_PI)), 1.0);
    }
    float fraction = length(fx_offset(uv)) / max(schwarzschild_extent().x, 1e-9);
    return fx_debug_view(color, schwarzschild_source(uv), window, fraction);
}

// The rest turns Cycles' own rays, in the Empty's space with z mirrored, as the camera's is. One has
// come from `start` to `point`, on a plane through the hole.
vec3 schwarzschild_traced_ray(vec3 start, vec3 point) {
    vec3 way = normalize(point - start);
    float nearness = clamp(u_mass / max(length(start), FX_TINY), 1e-7, 1.0 / 3.05);
    vec3 home = normalize(start);
    return geodesic_ray(nearness, length(cross(way, home)), -dot(way, home));
}

vec3 schwarzschild_traced_ahead(vec3 start, vec3 point) {
    return schwarzschild_ahead(normalize(point - start), normalize(start));
}

float schwarzschild_traced_window(vec3 point) {
    return u_mass > 0.0 ? 1.0 - smoothstep(0.5, 1.0, length(point) / max(u_radius, FX_TINY)) : 0.0;
}

// The angle round the hole at which it leaves, and how far from the hole its straight end passes.
vec2 schwarzschild_traced_exit(vec3 start, vec3 point) {
    vec3 ray = schwarzschild_traced_ray(start, point);
    float amount = u_strength * schwarzschild_traced_window(point);
    float miss = length(cross(normalize(point - start), start));
    float angle = atan(miss, -dot(normalize(point - start), start));
    return vec2(schwarzschild_exit(geodesic_sweep(ray), angle, amount), mix(miss, u_mass / ray.z, min(amount, 1.0)));
}

vec3 schwarzschild_traced_direction(vec3 start, vec3 point) {
    float exit = schwarzschild_traced_exit(start, point).x;
    return cos(exit) * normalize(start) + sin(exit) * schwarzschild_traced_ahead(start, point);
}

// It starts past its closest approach, which is how the planes know to leave it alone.
vec3 schwarzschild_traced_position(vec3 start, vec3 point) {
    vec2 exit = schwarzschild_traced_exit(start, point);
    vec3 aside = sin(exit.x) * normalize(start) - cos(exit.x) * schwarzschild_traced_ahead(start, point);
    vec3 way = schwarzschild_traced_direction(start, point);
    return aside * exit.y + way * (max(dot(point, way), 0.0) + 0.002 * exit.y);
}

// What it gathers on the way, and how much of it is lost.
vec4 schwarzschild_traced_light(vec3 start, vec3 point) {
    vec3 ray = schwarzschild_traced_ray(start, point);
    float is_there = min(16.0 * schwarzschild_traced_window(point), 1.0);
    vec4 shadow = vec4(0.0, 0.0, 0.0, is_there * step(GEODESIC_CAPTURE, ray.z));
    if (u_use_disc == OFF) {
        return shadow;
    }
    float ring = u_photon_ring * exp(-min(fx_square((1.0 / ray.z - 1.0 / GEODESIC_CAPTURE) / 0.04 - 1.0), 60.0));
    vec3 ahead = schwarzschild_traced_ahead(start, point);
    vec4 disc = is_there * schwarzschild_disc(ray, geodesic_sweep(ray), normalize(start), ahead, ring, 0.0);
    return disc + (1.0 - disc.a) * shadow;
}

// The disc as a lamp: flat, and without its streaks, which would only be noise.
vec3 schwarzschild_traced_lamp(vec3 point) {
    float r = length(point) / max(u_mass, FX_TINY);
    float at = clamp(r, ACCRETION_INNER, u_disc_size);
    return accretion_light(at, accretion_shift(at, 0.0, 0.0)) * (u_use_disc * accretion_density(r));
}

// The radii of the planes and of that lamp.
vec2 schwarzschild_traced_size() {
    return vec2(u_radius, u_disc_size * u_mass);
}
