// SPDX-License-Identifier: MIT
// Sparks, each a function of its index and the time, so that any frame can be drawn alone.
// model/history.py describes the clock and the history.

const float SPARK_STEP = 1.25 / 8.0;  // between two samples of the history, in lives
const float SPARK_CLUMP = 16.0;  // sparks in a clump

bool spark_is_inward() {
    return u_spark_direction == SPARK_DIRECTION_INWARD;
}

// Its age, the time between two of its births, and which of its lives this is. A loop holds a whole
// number of them.
vec3 spark_time(float index) {
    float lives = max(ceil(u_spark_clock.y / u_spark_life - 0.25), 1.0);
    float life = u_loop == ON ? u_spark_clock.y / lives : u_spark_life;
    float lived = u_spark_clock.x / life + (index + 0.5) / u_spark_count;
    return vec3(fract(lived) * life, life, mod(floor(lived), u_loop == ON ? lives : 2048.0));
}

// Each from 0 to 1: where on the rim it starts (xy), and how long it lasts. Then 1 if it is in a clump.
vec4 spark_seed(float index, vec3 time) {
    return vec4(body_seed(index, time.z) * (1.0 / 2048.0), float(fract(0.618034 * mod(index, 89.0)) < 0.6 * u_spark_clumping));
}

vec3 spark_clump(float index, vec3 time) {
    return body_seed(floor(index / SPARK_CLUMP) + 977.0, time.z) * (1.0 / 2048.0);
}

// Each from 0 to 1: its speed outward, along the rim, and out of the plane.
vec3 spark_random(vec4 seed, vec3 clump) {
    return mix(body_shuffled(2048.0 * seed.xyz) * (1.0 / 2048.0), fract(clump.yzx * vec3(1.0, 1.0, 37.0)), 0.72 * seed.w);
}

// The effect's radius, strength and opening at its birth.
vec3 spark_born(vec3 time) {
    float back = time.x / (SPARK_STEP * u_spark_life) + u_spark_clock.z;
    // The first sample lies ahead, and must throw nothing before the opening has begun.
    vec3 ahead = u_opened > 0.0 ? u_history_0 : min(u_history_0, u_history_1);
    vec3 state = mix(ahead, u_history_1, clamp(back, 0.0, 1.0));
    state = mix(state, u_history_2, clamp(back - 1.0, 0.0, 1.0));
    state = mix(state, u_history_3, clamp(back - 2.0, 0.0, 1.0));
    state = mix(state, u_history_4, clamp(back - 3.0, 0.0, 1.0));
    state = mix(state, u_history_5, clamp(back - 4.0, 0.0, 1.0));
    state = mix(state, u_history_6, clamp(back - 5.0, 0.0, 1.0));
    state = mix(state, u_history_7, clamp(back - 6.0, 0.0, 1.0));
    state = mix(state, u_history_8, clamp(back - 7.0, 0.0, 1.0));
    return mix(state, u_history_9, clamp(back - 8.0, 0.0, 1.0));
}

// Where it starts, and the way out from there.
vec4 spark_rim(vec4 seed, vec3 clump, vec3 born) {
    return EFFECT_rim(vec2(mix(seed.x, clump.x, 0.99 * seed.w), seed.y), born);
}

float spark_lasts(vec3 time, vec4 seed) {
    return time.y * (spark_is_inward() ? 1.0 : 0.2 + 0.8 * fx_square(seed.z));
}

// How much of its life has passed.
float spark_spent(vec3 time, float lasts) {
    return min(time.x / lasts, 1.0);
}

// One that is sucked in catches up with a portal that moves.
vec4 spark_anchor(vec4 rim, vec3 time, float spent) {
    return vec4(rim.xy, 0.0, time.x * (1.0 - u_spark_follow) * (spark_is_inward() ? 1.0 - spent : 1.0));
}

vec3 spark_start(vec4 rim) {
    return body_in_world(vec3(rim.xy, 0.0));
}

// Its velocity at birth, in the world. It keeps a little of the portal's own.
vec3 spark_launch(vec4 rim, vec4 seed, vec3 random, vec3 carried, float room) {
    float speed = u_spark_speed * (0.15 + 0.85 * random.x * random.x) * (1.0 + 0.8 * seed.w);
    vec2 flat_part = rim.zw * speed + vec2(-rim.w, rim.z) * (u_spark_swirl * (0.35 + 0.65 * random.y));
    float forward = (random.z - 0.5) * 2.0 * u_spark_spread * length(rim.zw);
    vec3 kept = carried * (0.35 * (1.0 - u_spark_follow) * random.y / (1.0 + 0.1 * length(carried) / body_unit()));
    return body_direction(vec3(flat_part, room < 0.1 && u_spark_follow < 1.0 ? abs(forward) : forward)) + kept;
}

// Where it would be after that share of its life, if nothing were in its way.
vec3 spark_flight(float share, float lasts, vec4 rim, vec3 random, vec3 start, vec3 launch) {
    if (spark_is_inward()) {
        float left = 1.0 - share * share;
        float from = 1.0 + 0.5 * u_spark_speed * (0.15 + 0.85 * random.x);
        vec2 p = fx_rotate(rim.xy * (from * left), u_spark_swirl * share * share * (0.5 + random.y));
        return body_in_world(vec3(p, (random.z - 0.5) * 2.0 * u_spark_spread * left * left));
    }
    float age = share * lasts;
    float drag = max(u_spark_drag, 0.05);
    float coasted = (1.0 - exp(-drag * age)) / drag;
    return start + launch * coasted + (age - coasted) * vec3(0.0, 0.0, -u_spark_gravity * body_unit() / drag);
}

// How far a portal that moves takes it along while the shutter is open.
vec3 spark_swept(vec3 carried, float shutter, float spent) {
    float lagging = (1.0 - u_spark_follow) * (spark_is_inward() ? 1.0 - 2.0 * spent : 1.0);
    return carried * (shutter * (1.0 - lagging));
}

// 0 once it has burnt out, and for those that are not thrown between two bursts.
float spark_alive(vec3 time, vec4 seed, float spent) {
    float lull = 0.75 * u_spark_clumping * (1.0 - fx_gust(u_spark_clock.x - time.x, u_spark_clock.y));
    return step(lull, fract(61.0 * seed.y)) * float(spent < 1.0);
}

// One that is swept along spreads the same light more thinly.
float spark_radius(float alive, vec3 random, vec3 born, vec4 rim, vec3 start, float spent, vec3 swept) {
    float is_thrown = min(20.0 * min(born.x, born.y), 1.0) * min(8.0 * length(rim.zw), 1.0)
        * step(u_spark_floor, start.z + 0.02 * body_unit()) * alive;
    float fade = spark_is_inward() ? min(4.0 * spent, 1.0) : 1.0;
    float stretch = 1.0 + length(swept) * (1.0 / (body_unit() * (2.0 * u_spark_size + 2.5 * u_spark_streak) + FX_TINY));
    return u_spark_size * body_unit() * (0.5 + 0.5 * random.y) * min(4.0 - 4.0 * spent, fade) * is_thrown / stretch;
}

// The share of its life that a point of its trail shows, from its head at 0 to its tail at 1.
// Motion blur draws it out by the time that the shutter is open.
float spark_share(float along, vec3 time, float lasts, float shutter) {
    return max(time.x + 0.5 * shutter - along * (u_spark_streak + shutter), 0.0) / lasts;
}

// What would have gone that deep through a floor is folded back into ever lower hops.
float spark_hop(float depth) {
    float stride = body_unit() * (0.05 + u_spark_bounce);
    float hops = depth / (stride + FX_TINY);
    return abs(sin(FX_PI * hops)) * pow(max(u_spark_bounce, 1e-3), min(1.0 + floor(hops), 8.0)) * (stride / FX_PI);
}

// The way that it darts off in when it lands.
vec3 spark_dart(vec4 seed) {
    return (fract(seed.xyz * vec3(53.0, 29.0, 0.0)) - vec3(0.5, 0.5, 0.0)) * (u_spark_skitter * body_unit());
}

// It darts one way, and swerves with each hop.
vec3 spark_skittered(vec3 dart, float depth) {
    float gone = depth / body_unit();
    return dart * (2.5 * gone / (0.5 + gone)) + dart.yxz * vec3(-0.12, 0.12, 0.0) * sin(11.0 * gone);
}

// How far it has skittered over the floor.
vec3 spark_skid(vec3 flight, vec3 dart) {
    return spark_skittered(dart, max(u_spark_floor - flight.z, 0.0));
}

// Its way through the air and then along the floor, on which it may meet a collider.
vec3 spark_course(vec3 flight, vec3 dart) {
    return vec3(flight.xy + spark_skid(flight, dart).xy, max(flight.z, u_spark_floor + 0.02 * body_unit()));
}

// It hops along a collider that is level, and glances off one that is steep.
vec3 spark_deflected(vec3 flight, float share, float radius, vec3 dart, vec4 hit, vec3 hit_normal) {
    if (hit.w > 1.5) {
        return flight;
    }
    float level = smoothstep(0.3, 0.7, hit_normal.z);
    vec3 reached = flight + spark_skid(flight, dart) * (1.0 - level);
    float depth = max(dot(hit.xyz - reached, hit_normal) + radius, 0.0) * step(hit.w, share);
    vec3 aside = spark_skittered(dart, depth) * level;
    float height = mix(depth * u_spark_bounce, spark_hop(depth), level);
    return flight + aside + hit_normal * (depth + height - dot(aside, hit_normal));
}

// One that skitters off the edge of its collider dies there.
vec4 spark_support(float spent, float lasts, vec4 rim, vec3 random, vec3 start, vec3 launch, vec3 dart, vec4 hit, vec3 hit_normal) {
    vec3 flight = spark_flight(spent, lasts, rim, random, start, launch);
    vec3 head = spark_deflected(flight, spent, 0.0, dart, hit, hit_normal);
    bool has_landed = spent > hit.w && dot(hit.xyz - flight, hit_normal) > 0.0 && hit_normal.z > 0.5;
    return vec4(head + hit_normal * (0.15 * body_unit()), has_landed ? dot(head - hit.xyz, hit_normal) + 0.3 * body_unit() : 0.0);
}

vec4 spark_place(vec3 deflected, float along, float radius, vec3 dart, vec3 swept) {
    vec3 moved = deflected + swept * (0.5 - along);
    float depth = max(u_spark_floor + radius - moved.z, 0.0);
    vec3 place = moved + spark_skittered(dart, depth) + vec3(0.0, 0.0, depth + spark_hop(depth));
    return vec4(place, radius * (1.0 - along));
}

// Blur spreads its light, which takes a little of its heat.
float spark_heat(float spent, vec3 born, float shutter) {
    float heat = spark_is_inward() ? 0.35 + 0.65 * spent : 1.0 - 0.75 * spent;
    return heat * min(born.y, 1.0) * (1.0 - 0.25 * shutter / (u_spark_streak + shutter + FX_TINY));
}

vec4 spark_color(vec3 data, float facing) {
    return EFFECT_spark_color(data.xx);
}
