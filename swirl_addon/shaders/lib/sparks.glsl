// SPDX-License-Identifier: MIT
// Sparks, each a function of its index and the time, so that any frame can be drawn alone.
// They fly in the world, whose z is up, and measure in the effect's own units. model/sparks.py
// describes the uniforms.

const float SPARK_STEP = 1.25 / 8.0;  // between two samples of the history, in lives

// Whole numbers below 2048 that stay below 2^24 on the way, so that every target gets the same.
vec3 spark_shuffled(vec3 x) {
    vec3 mixed = x * (2.0 * x + vec3(1.0, 531.0, 1207.0)) + floor(x.yzx / 8.0) * 37.0;
    return mixed - 2048.0 * floor(mixed / 2048.0);
}

// Its age, its life, and which of its lives this is. A loop holds a whole number of them.
vec3 spark_time(float index) {
    float lives = max(ceil(u_spark_clock.y / u_spark_life - 0.25), 1.0);
    float life = u_loop == ON ? u_spark_clock.y / lives : u_spark_life;
    float lived = u_spark_clock.x / life + (index + 0.5) / u_spark_count;
    return vec3(fract(lived) * life, life, mod(floor(lived), u_loop == ON ? lives : 2048.0));
}

vec3 spark_seed(float index, float life) {
    vec3 seed = index * vec3(613.0, 283.0, 151.0) + (life + 211.0 * floor(index / 2048.0)) * vec3(89.0, 397.0, 719.0);
    return spark_shuffled(spark_shuffled(seed - 2048.0 * floor(seed / 2048.0)));
}

// The effect's radius, strength and opening, so long ago.
vec3 spark_born(float age) {
    float back = age / (SPARK_STEP * u_spark_life) + u_spark_clock.z;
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

vec2 spark_span() {
    return EFFECT_offset(vec2(1.0)) - EFFECT_offset(vec2(0.0));
}

// One of the effect's units, in the world.
float spark_unit() {
    return min(length(u_frame_u) / spark_span().x, length(u_frame_v) / spark_span().y);
}

vec3 spark_normal() {
    vec3 normal = cross(u_frame_u, u_frame_v);
    return normal * (spark_unit() / max(length(normal), 1e-12));
}

// From the effect's plane, with z out of it.
vec3 spark_in_world(vec3 p) {
    vec2 along = (p.xy - EFFECT_offset(vec2(0.5))) / spark_span();
    return u_frame_center + along.x * u_frame_u + along.y * u_frame_v + p.z * spark_normal();
}

// `rim` is where it starts, and the way out from there.
vec3 spark_velocity(vec4 rim, vec3 random) {
    float speed = u_spark_speed * (0.15 + 0.85 * random.x * random.x);
    vec2 flat_part = rim.zw * speed + vec2(-rim.w, rim.z) * (u_spark_swirl * (0.35 + 0.65 * random.y));
    return vec3(flat_part, (random.z - 0.5) * 2.0 * u_spark_spread * length(rim.zw));
}

vec3 spark_flying(vec2 start, vec3 velocity, float age) {
    float drag = max(u_spark_drag, 0.05);
    float coasted = (1.0 - exp(-drag * age)) / drag;
    float fallen = u_spark_gravity * spark_unit() * (age - coasted) / drag;
    return spark_in_world(vec3(start, 0.0) + velocity * coasted) - vec3(0.0, 0.0, fallen);
}

vec3 spark_sucked_in(vec2 start, vec3 random, float along) {
    float left = 1.0 - along * along;
    float from = 1.0 + 0.5 * u_spark_speed * (0.15 + 0.85 * random.x);
    vec2 p = fx_rotate(start * (from * left), u_spark_swirl * along * along * (0.5 + random.y));
    return spark_in_world(vec3(p, (random.z - 0.5) * 2.0 * u_spark_spread * left * left));
}

// What would have gone through the floor is folded back into ever lower hops.
vec3 spark_bounced(vec3 p, float clearance) {
    float ground = u_spark_floor + clearance;
    float hops = max(ground - p.z, 0.0) / (spark_unit() * (0.05 + u_spark_bounce) + FX_TINY);
    float height = abs(sin(FX_PI * hops)) * pow(max(u_spark_bounce, 1e-3), min(1.0 + floor(hops), 8.0));
    return vec3(p.xy, max(p.z, ground) + height * (spark_unit() * (0.05 + u_spark_bounce) / FX_PI));
}

// Its head and its radius, or with `is_tail` its tail and its heat.
vec4 fx_spark(float index, float is_tail) {
    vec3 time = spark_time(index);
    vec3 seed = spark_seed(index, time.z);
    vec3 random = spark_shuffled(seed) / 2048.0;
    vec3 born = spark_born(time.x);
    vec4 rim = EFFECT_rim(seed.xy / 2048.0, born);
    float lasts = time.y * (u_spark_direction == SPARK_DIRECTION_INWARD ? 1.0 : 0.2 + 0.8 * fx_square(seed.z / 2048.0));
    float along = min(time.x / lasts, 1.0);
    float age = max(time.x - is_tail * u_spark_streak, 0.0);
    vec3 place = u_spark_direction == SPARK_DIRECTION_INWARD
        ? spark_sucked_in(rim.xy, random, age / lasts)
        : spark_flying(rim.xy, spark_velocity(rim, random), age);
    float heat = u_spark_direction == SPARK_DIRECTION_INWARD ? 0.35 + 0.65 * along : 1.0 - 0.75 * along;
    float is_thrown = min(20.0 * min(born.x, born.y), 1.0) * min(8.0 * length(rim.zw), 1.0)
        * step(u_spark_floor, spark_in_world(vec3(rim.xy, 0.0)).z + 0.02 * spark_unit());
    float fade = u_spark_direction == SPARK_DIRECTION_INWARD ? min(4.0 * along, 1.0) : 1.0;
    float radius = u_spark_size * spark_unit() * (0.5 + 0.5 * random.y) * min(4.0 - 4.0 * along, fade) * is_thrown;
    return vec4(spark_bounced(place, radius), is_tail > 0.5 ? heat * min(born.y, 1.0) : radius);
}
