// SPDX-License-Identifier: MIT
// An effect's bodies as an engine draws them. Places are measured from the effect's middle.

// [hidden]
// A point of the world as UV from the middle, and as the effect's units out of its plane.
vec3 fx_body_local(vec3 p) {
    vec3 normal = body_normal();
    return vec3(dot(p, u_frame_u), dot(p, u_frame_v), dot(p, normal))
        / vec3(dot(u_frame_u, u_frame_u), dot(u_frame_v, u_frame_v), dot(normal, normal));
}

// How much of a point the surface leaves in view. Nothing writes depth, so this takes its place.
float fx_body_seen(vec3 place) {
    vec3 at = fx_body_local(place);
    vec3 eye = fx_body_local(u_body_eye);
    float behind = (EFFECT_relief(at.xy + 0.5, u_room_behind).z - at.z) * sign(eye.z);
    vec2 crossing = mix(at.xy, eye.xy, clamp(-at.z * sign(eye.z) / (abs(eye.z - at.z) + FX_TINY), 0.0, 1.0));
    return 1.0 - EFFECT_hides(EFFECT_offset(crossing + 0.5)) * smoothstep(0.005, 0.03, behind);
}
// [never_hidden]
float fx_body_seen(vec3 place) {
    return 1.0;
}
// [shapes]
// A vertex's piece, and how far along and across that piece it lies.
vec3 fx_body_vertex(vec2 uv) {
    float row = floor((uv.y + 0.5) / FX_ACROSS);
    return vec3(uv.x, row / (FX_ALONG - 1.0), (uv.y - row * FX_ACROSS) / (FX_ACROSS - 1.0));
}

vec4 fx_body_trailed(vec4 place, vec4 anchor) {
    vec3 way = u_body_drift.x * normalize(u_frame_u) + u_body_drift.y * normalize(u_frame_v) + u_body_drift.z * normalize(body_normal());
    return place + vec4(way * (anchor.w * u_body_meter), 0.0);
}

vec4 fx_body_written(vec4 color) {
    return fx_written(fx_fogged(vec4(fx_finished(color.rgb), color.a))) * step(0.75, u_body_shown);
}

// A trail runs towards this point in its first half, and away from it in its second.
float fx_trail_neighbor(float along) {
    return along + (along < 0.5 ? 0.5 : -0.5) / (FX_ALONG - 1.0);
}

// Half of a ribbon's width. One thinner than a pixel would flicker, so it is drawn wider and dimmer.
float fx_trail_reach(vec4 place) {
    return max(FX_TUBE_WIDTH * place.w, u_body_pixel * length(u_body_eye - place.xyz) + 1e-9);
}

vec4 fx_trail_corner(vec4 place, vec4 neighbor, vec3 vertex) {
    vec3 side = cross((neighbor.xyz - place.xyz) * (vertex.y < 0.5 ? 1.0 : -1.0), u_body_eye - place.xyz);
    float reach = fx_trail_reach(place) * step(1e-7, place.w + neighbor.w);
    return vec4(place.xyz + side * (reach * (2.0 * vertex.z - 1.0) / max(length(side), 1e-12)), 1.0);
}

// Its heat, how much of the ribbon's middle it covers, and the side that the vertex lies on.
vec4 fx_trail_data(vec4 place, float heat, vec3 vertex) {
    float covered = FX_TUBE_WIDTH * place.w / fx_trail_reach(place);
    return vec4(heat, covered * fx_body_seen(place.xyz), 2.0 * vertex.z - 1.0, 0.0);
}

vec3 fx_trail_heat() {
    return u_body_data.xxx;
}

vec4 fx_trail_color(vec4 color) {
    return fx_body_written(color * clamp(u_body_data.y * (1.0 - abs(u_body_data.z)), 0.0, 1.0));
}

vec4 fx_sheet_corner(vec4 place) {
    return vec4(place.xyz, 1.0);
}

// `along` and `across` are places close by, from which its normal follows.
vec4 fx_sheet_data(vec3 data, vec4 place, vec4 along, vec4 across) {
    vec3 normal = cross(along.xyz - place.xyz, across.xyz - place.xyz) * 1e4;
    vec3 ray = u_body_eye - place.xyz;
    float facing = dot(normal, ray) / (length(normal) * length(ray) + 1e-12);
    return vec4(data.xy, data.z * fx_body_seen(place.xyz), facing);
}

// A game may set a portal on any wall. So what lies behind its plane slides towards the eye, which
// leaves the picture as it is and brings it out of the wall.
vec4 fx_relief_corner(vec4 place) {
    vec3 normal = normalize(body_normal());
    vec3 ray = normalize(u_body_eye - place.xyz);
    float depth = max(-dot(place.xyz, normal) * sign(dot(u_body_eye, normal)), 0.0);
    return vec4(place.xyz + ray * (depth / max(abs(dot(ray, normal)), 0.3)), 1.0);
}
