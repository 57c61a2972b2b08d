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
    return sky_window(length(fx_offset(uv)), schwarzschild_extent().x);
}

vec3 schwarzschild_home() {
    return -sky_to_center() / max(length(sky_to_center()), 1e-20);
}

// 1 / r at the camera, which is kept just outside the photon sphere.
float schwarzschild_nearness() {
    return clamp(u_mass / max(length(sky_to_center()), 1e-20), 1e-7, 1.0 / 3.05);
}

// The ray's angle round the hole at infinity, had the lens `amount` of its true power.
float schwarzschild_exit(float sweep, float angle, float amount) {
    return mix(FX_PI - angle, sweep, amount);
}

float schwarzschild_shadow(float nearness) {
    float sine = min(nearness * sqrt(1.0 - 2.0 * nearness) / GEODESIC_CAPTURE, 0.99999);
    return atan(sine, sqrt(1.0 - sine * sine));
}

// A pixel's angle from the hole, and the angle that its ray turns round the hole. Then the angle by which
// the lens bends it, and roughly how many pixels' width of background it takes in.
vec4 schwarzschild_smooth_angles(vec2 uv) {
    vec3 direction = sky_direction(uv);
    vec3 home = schwarzschild_home();
    float sine = dot(direction, sky_ahead(direction, home));
    float cosine = -dot(direction, home);
    float angle = atan(sine, cosine);
    vec3 ray = geodesic_ray(schwarzschild_nearness(), sine, cosine);
    float sweep = geodesic_sweep(ray);
    float amount = u_strength * schwarzschild_window(uv);
    float winding = 1.0 - min(ray.z / GEODESIC_CAPTURE, 0.999) * smoothstep(-0.2, 0.2, cosine);
    float weak = 2.0 * ray.x * (1.0 + cosine) / max(sine * sine, 1e-12);
    return vec4(angle, sweep, amount * (sweep + angle - FX_PI), 1.0 + min(amount * weak / winding, 100.0));
}

// The direction in which a pixel's ray leaves, at the angle `exit` round the hole.
vec3 schwarzschild_leaving(vec2 uv, float exit) {
    return cos(exit) * schwarzschild_home() + sin(exit) * sky_ahead(sky_direction(uv), schwarzschild_home());
}

vec2 schwarzschild_source(vec2 uv) {
    vec4 angles = schwarzschild_smooth_angles(uv);
    float bend = angles.z * step(schwarzschild_shadow(schwarzschild_nearness()), angles.x);
    // An offset map cannot hold rays that turn right round: they stop a frame's width out.
    return sky_frame_uv(schwarzschild_leaving(uv, FX_PI + min(bend - angles.x, atan(1.0, u_view_focal))));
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
    vec3 home = schwarzschild_home();
    vec3 ahead = sky_ahead(direction, home);
    vec3 ray = geodesic_ray(schwarzschild_nearness(), dot(direction, ahead), -dot(direction, home));
    float first = schwarzschild_crossing(home, ahead);
    vec2 u = schwarzschild_crossings(ray, geodesic_sweep(ray), first);
    vec2 hit = schwarzschild_on_disc(u.x) ? vec2(u.x, 1.0) : vec2(u.y, -1.0);
    float turns = schwarzschild_turns(hit.y * (cos(first) * home + sin(first) * ahead));
    vec2 gas = accretion_gas_uv(1.0 / clamp(hit.x, 1e-3, 1.0), turns) + accretion_traveled().xy;
    vec2 source = schwarzschild_source(uv);
    return vec4(source, schwarzschild_on_disc(hit.x) ? gas : source);
}

// The disc where the ray meets it, at `u` and that many turns round it. A pixel spans `blur` there.
// Without `is_fine`, the finest wisps are left out.
vec4 schwarzschild_hit(float u, float turns, float momentum, float camera_u, float blur, bool is_fine) {
    float r = 1.0 / clamp(u, 1.0 / u_disc_size, 1.0 / ACCRETION_INNER);
    if (!schwarzschild_on_disc(u)) {
        return vec4(0.0);
    }
    float shift = accretion_shift(r, momentum, camera_u);
    return accretion_color(r, turns, shift, u_rings * blur / r, is_fine);
}

// Light for the thin ring that stands for the disc's later images.
vec3 schwarzschild_ring_light(float momentum, float camera_u) {
    return accretion_light(9.0, accretion_shift(9.0, momentum, camera_u));
}

// How much of that ring a traced ray of this `e` is in.
float schwarzschild_in_ring(float e) {
    return u_photon_ring * exp(-min(fx_square((1.0 / e - 1.0 / GEODESIC_CAPTURE) / 0.04 - 1.0), 60.0));
}

// The disc's soft thickness, along a ray that is taken as straight until it passes the hole.
vec4 schwarzschild_smooth_haze(vec3 ray, vec3 home, vec3 ahead, float momentum) {
    vec3 way = normalize(ahead * ray.x - home * ray.y);
    float to_nearest = -dot(home, way) / ray.x;
    float reach = max(to_nearest, 0.0) + u_disc_size * (1.0 - smoothstep(0.1, 0.19, ray.y > 0.0 ? ray.z : 0.0));
    float column = accretion_column(home / ray.x, way, reach, schwarzschild_pole());
    return accretion_haze(column, ray.z, momentum, ray.x);
}

// The disc's first two images, and a thin ring that stands for all the later ones.
vec4 schwarzschild_disc(vec3 ray, float sweep, vec3 home, vec3 ahead, float ring, float pixel) {
    // A ray never comes nearer than a mass or so inside its impact parameter.
    if (ray.z * (u_disc_size * (accretion_is_gas() ? 1.1 : 1.0) + 1.5) < 1.0) {
        return vec4(0.0);
    }
    float first = schwarzschild_crossing(home, ahead);
    vec2 u = schwarzschild_crossings(ray, sweep, first);
    float turns = schwarzschild_turns(cos(first) * home + sin(first) * ahead);
    float momentum = dot(cross(home, ahead), schwarzschild_pole()) / ray.z;
    // Roughly: a pixel spans more of the disc at a grazing angle, and after a long way round.
    float grazing = fx_square(max(cos(first), 0.0)) / (2.0 * abs(dot(home, schwarzschild_pole())) + 0.1);
    vec2 past_side = max(first + vec2(-0.5, 0.5) * FX_PI, 0.0);
    vec2 blur = (1.0 + vec2(grazing, 0.0) + 2.0 * past_side * past_side) * (pixel / ray.x);
    vec4 near = schwarzschild_hit(u.x, turns, momentum, ray.x, blur.x, true);
    vec4 far = schwarzschild_hit(u.y, turns + 0.5, momentum, ray.x, blur.y, false);
    if (ring > 1e-3) {
        far.rgb += (1.0 - far.a) * ring * schwarzschild_ring_light(momentum, ray.x);
    }
    vec4 disc = near + (1.0 - near.a) * far;
    if (!accretion_is_gas()) {
        return disc;
    }
    // Half of the haze lies behind the disc where a ray crosses it.
    vec4 haze = schwarzschild_smooth_haze(ray, home, ahead, momentum) * (1.0 - 0.5 * near.a);
    return haze + (1.0 - haze.a) * disc;
}

// How far a pixel is outside the shadow's edge, as an angle.
float schwarzschild_past_shadow(vec2 uv) {
    return schwarzschild_smooth_angles(uv).x - schwarzschild_shadow(schwarzschild_nearness());
}

// The part of the frame that the disc may show in. The lens moves its far edge out by about the square
// root of eight times its radius.
vec4 schwarzschild_disc_rectangle() {
    float padding = sqrt(8.0 * u_disc_size + 4.0 + 16.0 * u_thickness * u_thickness);
    return sky_rectangle(u_disc_size * u_mass, padding * u_mass, schwarzschild_pole());
}

vec4 schwarzschild_seen_disc(vec2 uv, vec4 within) {
    if (sky_is_outside(uv, within)) {
        return vec4(0.0);
    }
    vec3 direction = sky_direction(uv);
    vec3 home = schwarzschild_home();
    vec3 ahead = sky_ahead(direction, home);
    vec3 ray = geodesic_ray(schwarzschild_nearness(), dot(direction, ahead), -dot(direction, home));
    // The ring is spread over a pixel at least, and dimmed to match, so that it does not break up.
    float thin = 0.04 * ray.x;
    float wide = max(thin, 0.8 * sky_pixel());
    float off_ring = (schwarzschild_past_shadow(uv) - thin) / wide;
    float ring = u_photon_ring * thin / wide * exp(-min(off_ring * off_ring, 60.0));
    return schwarzschild_disc(ray, schwarzschild_smooth_angles(uv).y, home, ahead, ring, sky_pixel());
}

vec4 schwarzschild_color(vec2 uv) {
    vec3 home = schwarzschild_home();
    vec4 angles = schwarzschild_smooth_angles(uv);
    float bend = angles.z;
    float window = schwarzschild_window(uv);
    float past_shadow = schwarzschild_past_shadow(uv);

    vec3 bent = schwarzschild_leaving(uv, FX_PI - angles.x + bend);
    vec3 sideways = cross(home, sky_ahead(sky_direction(uv), home));
    float margin = clamp(0.5 * bend * u_view_focal, 1e-6, 0.1);
    vec4 color = sky_color(bent, sideways, angles.w, margin, uv);
    float is_there = min(16.0 * window, 1.0);
    color = mix(color, vec4(0.0, 0.0, 0.0, 1.0), is_there * clamp(0.5 - past_shadow / sky_pixel(), 0.0, 1.0));
    if (u_use_disc == ON) {
        vec4 disc = is_there * schwarzschild_seen_disc(uv, schwarzschild_disc_rectangle());
        color = color * (1.0 - disc.a) + disc;
    }
    if (u_debug == DEBUG_DEFLECTION) {
        return vec4(vec3(step(0.0, past_shadow) * bend), 1.0);
    }
    float fraction = length(fx_offset(uv)) / max(schwarzschild_extent().x, 1e-9);
    return fx_debug_view(color, schwarzschild_source(uv), window, fraction);
}

// The rest turns Cycles' own rays, in the Empty's space with z mirrored, as the camera's is.
// For the flat lens, one has come from `start` to `point`, on a plane through the hole.
vec3 schwarzschild_traced_ray(vec3 start, vec3 point) {
    vec3 way = normalize(point - start);
    float nearness = clamp(u_mass / max(length(start), FX_TINY), 1e-7, 1.0 / 3.05);
    vec3 home = normalize(start);
    return geodesic_ray(nearness, length(cross(way, home)), -dot(way, home));
}

vec3 schwarzschild_traced_ahead(vec3 start, vec3 point) {
    return sky_ahead(normalize(point - start), normalize(start));
}

float schwarzschild_traced_window(vec3 point) {
    return u_mass > 0.0 ? sky_window(length(point), u_radius) : 0.0;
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
    float ring = schwarzschild_in_ring(ray.z);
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

// With Surround, a ray goes in chords: see chords.glsl. One has come from `start` to `point` along `way`.
// `path` has 1 for a camera's ray, and 1 once the ray has passed any clear surface.
vec3 schwarzschild_chord_end(vec3 start, vec3 point, vec3 way, vec2 path) {
    float mass = max(u_mass, FX_TINY);
    float is_chord = path.y * max(path.x, chord_is_on_plane(start));
    return chord_end(start / mass, point / mass, way, is_chord);
}

vec3 schwarzschild_chord_position(vec3 start, vec3 point, vec3 way, vec2 path) {
    return chord_next_start(point, way, schwarzschild_chord_end(start, point, way, path)) * max(u_mass, FX_TINY);
}

vec3 schwarzschild_chord_direction(vec3 start, vec3 point, vec3 way, vec2 path) {
    return chord_next_way(point, way, schwarzschild_chord_end(start, point, way, path));
}

// A vector's parts along the normals of the first, second or third three planes.
vec3 schwarzschild_chord_planes(vec3 v, float three) {
    return three < 0.5 ? chord_planes_1(v) : (three < 1.5 ? chord_planes_2(v) : chord_planes_3(v));
}

vec2 schwarzschild_chord_size() {
    return vec2(CHORD_REACH * u_mass, 0.0);
}

// The light's momentum about the disc's axis, and its e.
vec2 schwarzschild_chord_ray(vec3 point, vec3 way, vec3 end) {
    float e = sqrt(max(end.y * end.y + end.x * end.x * max(1.0 - 2.0 * end.x, 0.1), 1e-16));
    vec3 home = normalize(point);
    return vec2(dot(cross(home, sky_ahead(way, home)), schwarzschild_pole()) / e, e);
}

float schwarzschild_eye_nearness(vec3 eye) {
    return min(u_mass / max(length(eye), FX_TINY), 1.0 / 3.05);
}

// 0 for a chord that is too far out to gather anything.
float schwarzschild_chord_is_near(vec3 point, vec3 way) {
    return step(length(cross(point, way)), (1.1 * u_disc_size + 1.5) * u_mass);
}

// What the ray has gathered along the chord, and how much of it is lost.
vec4 schwarzschild_chord_light(vec3 start, vec3 point, vec3 way, vec2 path, vec3 eye) {
    vec3 end = schwarzschild_chord_end(start, point, way, path);
    float is_lost = end.x > (end.y > 0.0 ? 1.0 / 3.0 : 0.4) ? min(16.0 * schwarzschild_traced_window(point), 1.0) : 0.0;
    if (u_use_disc == OFF) {
        return vec4(0.0, 0.0, 0.0, is_lost);
    }
    vec2 ray = schwarzschild_chord_ray(point, way, end);
    // A ray in the ring spends about this angle near the photon sphere.
    float ring = schwarzschild_in_ring(ray.y) * smoothstep(0.24, 0.3, end.x) * end.z / 3.5;
    vec4 light = vec4(ring * schwarzschild_ring_light(ray.x, schwarzschild_eye_nearness(eye)), is_lost);
    if (!accretion_is_gas()) {
        return light;
    }
    float mass = max(u_mass, FX_TINY);
    float column = accretion_column(start / mass, way, distance(start, point) / mass, schwarzschild_pole());
    vec4 haze = accretion_haze(column, ray.y, ray.x, schwarzschild_eye_nearness(eye));
    return haze + (1.0 - haze.a) * light;
}

// The disc, for a chord that ends on its plane.
vec4 schwarzschild_chord_disc(vec3 start, vec3 point, vec3 way, vec2 path, vec3 eye) {
    if (u_use_disc == OFF) {
        return vec4(0.0);
    }
    vec3 end = schwarzschild_chord_end(start, point, way, path);
    float momentum = schwarzschild_chord_ray(point, way, end).x;
    float is_there = min(16.0 * schwarzschild_traced_window(point), 1.0);
    return is_there * schwarzschild_hit(end.x, schwarzschild_turns(point), momentum, schwarzschild_eye_nearness(eye), 0.0, true);
}
