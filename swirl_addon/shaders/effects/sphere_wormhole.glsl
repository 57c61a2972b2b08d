// SPDX-License-Identifier: MIT
// An Ellis wormhole with a tube in its throat. Lengths are in throat radii. A ray stays in one plane,
// spanned by `home` (from the center to its start) and `ahead`, and passes to the other side if its
// impact parameter b is under 1. The two sides are mirror images across its Heading, so that a camera
// which flies in along that comes out along it.

float sphere_wormhole_bounds() {
    return min(2.4 * u_throat_radius, u_radius);
}

float sphere_wormhole_horizon() {
    return u_throat_radius;
}

// Beyond the throat the whole frame is the other sky. A flipbook's warp must end inside its cell.
vec2 sphere_wormhole_extent() {
    float limit = u_view_has_camera > 0.5 ? u_radius : sphere_wormhole_bounds();
    return vec2(u_camera_side > 0.5 ? 1e9 : (u_throat_radius > 0.0 ? limit : 0.0), 1e9);
}

// The Empty's Y axis. Directions are right, up and forward, which is left-handed.
vec3 wormhole_second_axis() {
    return cross(u_view_meridian, u_view_pole);
}

vec3 wormhole_way() {
    vec3 own = length(u_way_through) > FX_TINY ? u_way_through : vec3(0.0, 1.0, 0.0);
    vec3 way = own.x * u_view_meridian + own.y * wormhole_second_axis() + own.z * u_view_pole;
    return way / max(length(way), FX_TINY);
}

// Where in the wormhole an eye at `offset` from the center is, on `side` 0 or 1. No camera flies through
// the very center, so inside the throat it is drawn on to the way through, where the two sides meet.
vec3 wormhole_eye(vec3 offset, float side) {
    vec3 place = offset / max(u_throat_radius, 1e-5);
    vec3 way = wormhole_way();
    float along = dot(place, way);
    vec3 aside = place - along * way;
    float is_outside = max(smoothstep(0.0, 2.0, abs(along)), smoothstep(1.0, 2.0, length(aside)));
    float least = 0.004 * (2.0 * side - 1.0) * (1.0 - is_outside);
    return (along + least) * way + aside * is_outside;
}

// How far along the wormhole an eye is from its middle. Seen from afar, the tube takes up no room.
float wormhole_depth(float distance_out) {
    return distance_out * (1.0 + 0.5 * u_throat_length / sqrt(1.0 + distance_out * distance_out));
}

float wormhole_complement(float b) {
    float modulus = min(b, 1.0 / max(b, 1.0));
    return sqrt(max((1.0 - modulus) * (1.0 + modulus), 1e-7));
}

// The elliptic integral for the part of a ray outside the tube. The eye is `flare` beyond the tube's end.
float wormhole_smooth_flare(float flare, float sine, float cosine) {
    float r = sqrt(1.0 + flare * flare);
    float complement = wormhole_complement(r * sine);
    vec2 amplitude = r * sine < 1.0 ? vec2(1.0, cosine > 0.0 ? -flare : flare) / r : vec2(sine, -cosine);
    // Near b = 1 it needs one transformation more than the black hole's.
    vec4 finer = geodesic_gauss(vec4(amplitude.x, 0.0, amplitude.y, 1.0), complement);
    float mean = 2.0 / (1.0 + complement);
    return mean * geodesic_elliptic(finer.xy, finer.zw, sqrt(complement) * mean);
}

// For a ray at an angle of this sine and cosine from the center: the angle that it turns round the
// wormhole on its way to infinity, its b, and 1 if it passes.
vec3 wormhole_ray(float distance_out, float sine, float cosine) {
    float tube = 0.5 * u_throat_length;
    float depth = wormhole_depth(distance_out);
    float flare = max(depth - tube, 0.0);
    float r = sqrt(1.0 + flare * flare);
    float b = r * sine;
    float toward = cosine > 0.0 ? 1.0 : -1.0;
    float sweep = wormhole_smooth_flare(flare, sine, cosine);
    float in_tube = tube + toward * min(depth, tube);
    return vec3(b < 1.0 ? b * (sweep + in_tube / wormhole_complement(b)) : sweep, b, b < 1.0 && cosine > 0.0 ? 1.0 : 0.0);
}

// That angle, had the lens `amount` of its true power. It has all of it in and near the throat.
float wormhole_exit(vec3 ray, float distance_out, float angle, float amount) {
    float power = mix(1.0, amount, smoothstep(1.0, 4.0, distance_out) * (1.0 - ray.z));
    return mix(FX_PI - angle, ray.x, power);
}

// A place or a direction where a ray ends, in the axes of the side that it ends on.
vec3 wormhole_onward(vec3 v, float passes) {
    return v - wormhole_way() * (2.0 * passes * dot(v, wormhole_way()));
}

vec3 wormhole_own_axes(vec3 v) {
    return vec3(dot(v, u_view_meridian), dot(v, wormhole_second_axis()), dot(v, u_view_pole));
}

vec2 wormhole_far_uv(vec3 direction) {
    float turns = u_destination_turn / FX_TAU + fx_cycles(u_drift_phase, u_loop, u_loop_phase);
    return sky_map_uv(wormhole_own_axes(direction)) + vec2(turns, 0.0);
}

vec3 wormhole_far_sky(vec2 at) {
    return t_destination_image(vec2(fract(at.x), at.y)).rgb * u_destination_gain;
}

vec3 wormhole_camera() {
    return wormhole_eye(-sky_to_center(), step(0.5, u_camera_side));
}

float wormhole_window(vec2 uv) {
    return sky_window(length(fx_offset(uv)), sphere_wormhole_extent().x);
}

// A pixel's ray: its exit angle, its b, 1 if it passes, and its angle from the center.
vec4 wormhole_pixel_ray(vec2 uv) {
    vec3 direction = sky_direction(uv);
    vec3 eye = wormhole_camera();
    vec3 home = eye / max(length(eye), 1e-9);
    float sine = length(cross(direction, home));
    float cosine = -dot(direction, home);
    float angle = atan(sine, cosine);
    vec3 ray = wormhole_ray(length(eye), sine, cosine);
    return vec4(wormhole_exit(ray, length(eye), angle, u_strength * wormhole_window(uv)), ray.yz, angle);
}

vec3 wormhole_pixel_direction(vec2 uv, float exit, float passes) {
    vec3 home = wormhole_camera() / max(length(wormhole_camera()), 1e-9);
    return wormhole_onward(cos(exit) * home + sin(exit) * sky_ahead(sky_direction(uv), home), passes);
}

vec2 sphere_wormhole_source(vec2 uv) {
    vec4 ray = wormhole_pixel_ray(uv);
    // An offset map cannot hold rays that turn right round: they stop a frame's width out.
    float exit = min(ray.x, FX_PI + atan(1.0, u_view_focal));
    return ray.z > 0.5 ? uv : sky_frame_uv(wormhole_pixel_direction(uv, exit, 0.0));
}

vec4 sphere_wormhole_coordinates(vec2 uv) {
    vec4 ray = wormhole_pixel_ray(uv);
    vec2 source = sphere_wormhole_source(uv);
    return vec4(source, ray.z > 0.5 ? wormhole_far_uv(wormhole_pixel_direction(uv, ray.x, ray.z)) : source);
}

// The normal of the plane that a pixel's ray leaves in.
vec3 wormhole_sideways(vec2 uv, float passes) {
    vec3 home = wormhole_camera() / max(length(wormhole_camera()), 1e-9);
    return wormhole_onward(cross(home, sky_ahead(sky_direction(uv), home)), passes);
}

// How fast b grows with a ray's angle from the center.
float wormhole_b_per_angle(float angle) {
    float flare = max(wormhole_depth(length(wormhole_camera())) - 0.5 * u_throat_length, 0.0);
    return sqrt(1.0 + flare * flare) * max(cos(angle), 0.0);
}

float wormhole_bend(vec4 ray) {
    return abs(ray.x + ray.w - FX_PI);
}

// Roughly, how many pixels' width of sky a pixel takes in. It has no bound at the sphere's edge.
float wormhole_stretch(vec4 ray) {
    float steepness = 1.0 / (max(abs(1.0 - ray.y), 1e-4) * fx_square(max(ray.y, 1.0)));
    float share = max(min(3.0 * wormhole_bend(ray), 1.0), ray.z);
    return 1.0 + min(wormhole_b_per_angle(ray.w) * steepness * share, 1e4);
}

// The part of the frame that the other sky may show in. From nearby and from beyond, that is all of it.
vec4 wormhole_rectangle() {
    float distance_out = length(sky_to_center());
    bool is_near = u_camera_side > 0.5 || distance_out < 3.0 * u_throat_radius;
    return sky_rectangle(0.0, is_near ? distance_out + 1.0 : u_throat_radius * (1.15 + 0.02 * u_throat_length), vec3(0.0));
}

// The other sky, averaged over the patch that a pixel takes in.
vec3 wormhole_far_patch(vec2 uv, vec4 within) {
    if (sky_is_outside(uv, within)) {
        return vec3(0.0);
    }
    vec4 ray = wormhole_pixel_ray(uv);
    vec3 bent = wormhole_pixel_direction(uv, ray.x, ray.z);
    vec3 sideways = wormhole_sideways(uv, ray.z);
    float spread = min(0.35 * sky_pixel() * (wormhole_stretch(ray) - 1.0), 0.2);
    vec3 across = sideways * min(spread, 0.35 * sky_pixel() * wormhole_b_per_angle(ray.w));
    vec2 at = wormhole_far_uv(bent);
    vec2 a = sky_map_step(wormhole_own_axes(bent), wormhole_own_axes(cross(sideways, bent) * spread));
    vec2 b = sky_map_step(wormhole_own_axes(bent), wormhole_own_axes(across));
    return (wormhole_far_sky(at + a) + wormhole_far_sky(at - 0.5 * a + b) + wormhole_far_sky(at - 0.5 * a - b)) / 3.0;
}

vec4 sphere_wormhole_color(vec2 uv) {
    vec4 ray = wormhole_pixel_ray(uv);
    vec3 bent = wormhole_pixel_direction(uv, ray.x, ray.z);
    float margin = clamp(0.5 * wormhole_bend(ray) * u_view_focal, 1e-6, 0.1);
    // A wormhole squeezes the sky far more than a black hole does, and would show little but its blurred copy.
    vec4 ours = sky_color(bent, wormhole_sideways(uv, ray.z), sqrt(wormhole_stretch(ray)), margin, uv);
    vec4 theirs = vec4(wormhole_far_patch(uv, wormhole_rectangle()), 1.0);
    // The edge is a pixel and a half wide, inside the sphere.
    float inside = ray.z * min((1.0 - ray.y) / max(1.5 * sky_pixel() * wormhole_b_per_angle(ray.w), 1e-9), 1.0);
    float window = wormhole_window(uv);
    float is_theirs = abs(step(0.5, u_camera_side) - inside * min(16.0 * window, 1.0));
    float fraction = length(fx_offset(uv)) / max(sphere_wormhole_extent().x, 1e-9);
    return fx_debug_view(mix(ours, theirs, is_theirs), sphere_wormhole_source(uv), window, fraction);
}

// The rest turns Cycles' own rays, in the Empty's space with z mirrored, as the camera's is. One has come
// from `start` to `point`. That is on a plane through the center, or on a small sphere round the camera.
// `at_camera` is 1 if it is the first surface that a camera's ray meets.
vec3 wormhole_traced_eye(vec3 start, float at_camera) {
    return wormhole_eye(start, at_camera * step(0.5, u_camera_side));
}

// As wormhole_pixel_ray.
vec4 wormhole_traced_ray(vec3 start, vec3 way, float at_camera) {
    vec3 eye = wormhole_traced_eye(start, at_camera);
    float sine = length(cross(way, normalize(eye)));
    float cosine = -dot(way, normalize(eye));
    float angle = atan(sine, cosine);
    vec3 ray = wormhole_ray(length(eye), sine, cosine);
    float window = sky_window(length(start) * (cosine > 0.0 ? sine : 1.0), u_radius);
    return vec4(wormhole_exit(ray, length(eye), angle, u_strength * window), ray.yz, angle);
}

// 1 for a ray that ends on the other side.
float sphere_wormhole_mouth_is_far(vec3 start, vec3 way, float at_camera) {
    return abs(at_camera * step(0.5, u_camera_side) - wormhole_traced_ray(start, way, at_camera).z);
}

// 1 for a ray that is turned as it leaves the camera, since it cannot count on meeting a plane.
float sphere_wormhole_mouth_turns_early(vec3 start, vec3 way) {
    bool is_near = length(start) < 2.5 * u_throat_radius;
    return u_camera_side > 0.5 || is_near || dot(way, normalize(start)) > -0.1 ? 1.0 : 0.0;
}

vec3 sphere_wormhole_mouth_direction(vec3 start, vec3 way, float at_camera) {
    vec4 ray = wormhole_traced_ray(start, way, at_camera);
    vec3 home = normalize(wormhole_traced_eye(start, at_camera));
    return wormhole_onward(cos(ray.x) * home + sin(ray.x) * sky_ahead(way, home), ray.z);
}

// It starts on its straight end, past its closest approach.
vec3 sphere_wormhole_mouth_position(vec3 start, vec3 point, vec3 way, float at_camera) {
    vec4 ray = wormhole_traced_ray(start, way, at_camera);
    vec3 home = normalize(wormhole_traced_eye(start, at_camera));
    vec3 aside = wormhole_onward(sin(ray.x) * home - cos(ray.x) * sky_ahead(way, home), ray.z);
    vec3 onward = sphere_wormhole_mouth_direction(start, way, at_camera);
    float past = max(dot(point, onward), 0.0) * (1.0 - ray.z) + 0.002 * u_throat_radius * (1.0 + ray.y);
    return aside * (ray.y * u_throat_radius) + onward * past;
}

vec3 sphere_wormhole_mouth_sky(vec3 start, vec3 way, float at_camera) {
    return wormhole_far_sky(wormhole_far_uv(sphere_wormhole_mouth_direction(start, way, at_camera)));
}

// The radius of the planes, which every ray that does not turn early must meet.
vec2 sphere_wormhole_traced_size() {
    return vec2(u_throat_radius > 0.0 ? 10.0 * u_radius : 0.0, 0.0);
}
