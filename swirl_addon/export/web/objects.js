// Each key is a progress, a value, and the slopes before and after it.
function curveOf(keys) {
  return (progress) => {
    const next = Math.max(keys.findIndex(([x]) => x >= progress), 1);
    const [[x0, y0, , leaving], [x1, y1, arriving]] = keys.slice(next - 1);
    const [span, rise, t] = [x1 - x0, y1 - y0, (progress - x0) / (x1 - x0)];
    return y0 + t * rise + t * (1 - t) * ((1 - t) * (leaving * span - rise) + t * (rise - arriving * span));
  };
}

function fogAt(object, { fog }, camera) {
  if (!fog) return [0, 0, 0, 0];
  const depth = -object.getWorldPosition(new THREE.Vector3()).applyMatrix4(camera.matrixWorldInverse).z;
  const amount = fog.isFogExp2 ? 1 - Math.exp(-((fog.density * depth) ** 2)) : THREE.MathUtils.smoothstep(depth, fog.near, fog.far);
  return [...fog.color.toArray(), amount];
}

// The depth of what is opaque: one more pass over the scene, shared by every effect of every bake.
const depthPasses = (globalThis[Symbol.for("swirl-fx.depth")] ??= new WeakMap());

function depthOf(renderer, scene, camera, size) {
  if (!depthPasses.has(renderer)) {
    const target = new THREE.WebGLRenderTarget(1, 1, { depthTexture: new THREE.DepthTexture(1, 1) });
    depthPasses.set(renderer, { target, material: new THREE.MeshBasicMaterial({ colorWrite: false, side: THREE.DoubleSide }) });
  }
  const pass = depthPasses.get(renderer);
  if (pass.frame === renderer.info.render.frame) return pass.target.depthTexture;
  const hidden = new Set();
  scene.traverseVisible(({ material }) => [material].flat().forEach((each) => each?.transparent && each.visible && hidden.add(each)));
  const [target, own, shadows, xr] = [renderer.getRenderTarget(), scene.overrideMaterial, renderer.shadowMap.autoUpdate, renderer.xr.enabled];
  for (const material of hidden) material.visible = false;
  [scene.overrideMaterial, renderer.shadowMap.autoUpdate, renderer.xr.enabled] = [pass.material, false, false];
  pass.target.setSize(size.x, size.y);
  renderer.setRenderTarget(pass.target);
  renderer.clearDepth();
  renderer.render(scene, camera);
  [scene.overrideMaterial, renderer.shadowMap.autoUpdate, renderer.xr.enabled] = [own, shadows, xr];
  for (const material of hidden) material.visible = true;
  renderer.setRenderTarget(target);
  pass.frame = renderer.info.render.frame;
  return pass.target.depthTexture;
}

function geometryOf(places, uvs) {
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.Float32BufferAttribute(places, 3))
    .setAttribute("uv", new THREE.Float32BufferAttribute(uvs, 2));
}

// The shader places each vertex by its UV.
function bodyGeometry([pieces, along, across]) {
  const [uvs, indices] = [[], []];
  for (let first = 0; first < pieces * along * across; first++) {
    const vertex = first % (along * across);
    uvs.push(Math.floor(first / (along * across)), vertex);
    if (vertex < (along - 1) * across && (vertex + 1) % across) {
      indices.push(first, first + 1, first + across, first + 1, first + across + 1, first + across);
    }
  }
  return geometryOf(new Float32Array(1.5 * uvs.length), uvs).setIndex(indices);
}

const mixed = (from, to, share) => from.map((part, index) => part + (to[index] - part) * share);
const HISTORY = 9;
const BLEND_SECONDS = 0.25; // Closing from within the middle blends into the closing for this long.

/** One effect in an object: its surface, what it generates round that, such as sparks, and its lamp. */
class SwirlLayer extends THREE.Group {
  light = null;
  steps = 0;

  constructor(data, textures, beforeDrawing) {
    super();
    this.data = data;
    this.name = data.name;
    // These are its ramps when the sparks that are now in the air were thrown.
    this.history = Array(data.historyStep ? HISTORY : 0).fill([0, 0, 0]);
    this.parts = data.parts.map(({ kind }, index) => new SwirlEffect(kinds[kind] ?? parts[kind], textures[index]));
    this.uniforms = Object.assign({}, ...this.parts.map((part) => part.uniforms).reverse());
    this.parts.forEach((part, index) => {
      const { grid } = data.parts[index];
      part.stop();
      part.uniforms = part.material.uniforms = this.uniforms;
      if (grid) part.geometry = data.parts[index].geometry ??= bodyGeometry(grid);
      else if (data.mesh) part.geometry = geometryOf(...data.mesh);
      else part.geometry = new THREE.PlaneGeometry(...data.size, data.divisions, data.divisions);
      // With one center, they are drawn in the order in which they were made.
      if (grid || !data.mesh) part.geometry.boundingSphere = new THREE.Sphere(new THREE.Vector3(), grid ? 12 : Math.hypot(...data.size));
      part.onBeforeRender = (...drawing) => beforeDrawing(this, part, ...drawing);
      this.add(part);
    });
  }

  get hasSparks() {
    return this.history.some(([strength]) => strength > 0);
  }

  drive(values) {
    for (const [key, value] of Object.entries(values)) if (this.uniforms[key]) this.uniforms[key].value = value;
  }
}

const SETTINGS = ["openSeconds", "closeSeconds", "strengthCurve", "radiusCurve", "timeScale", "varies", "intensity",
  "lightEnergy", "transparency", "billboard", "softFade", "floorBelow", "freeWhenFinished"];

/** Layers of effects on one timeline. Its methods are safe to call at any moment. */
export class SwirlObject extends THREE.Group {
  intensity = 1;
  transparency = 0;
  billboard = false;
  varies = true;
  freeWhenFinished = false;
  #made;
  #timeline;
  #layers;
  #clockStart = 0; // It is drawn at the first update, so what is never updated always looks the same.
  // `aim` is "rest", "play", "open" or "close".
  #state = { aim: "rest", isOn: false, hasArrived: false, hasFinished: false, time: 0, clock: 0, leftAt: 0, blend: 0 };

  constructor(source, textures, { startsOpen = false, autoplay = false, color, ...settings } = {}) {
    super();
    [this.#made, this.#timeline] = [[source, textures], source];
    const [strengthCurve = null, radiusCurve = null] = source.curves?.map(curveOf) ?? [];
    Object.assign(this, source.settings, { strengthCurve, radiusCurve }, settings);
    this.color = color === undefined ? new THREE.Color().fromArray(source.color) : new THREE.Color(color);
    this.#layers = source.layers.map((data, index) => new SwirlLayer(data, textures[index], this.#beforeDrawing.bind(this)));
    this.uniforms = this.#layers[0].uniforms;
    this.add(...this.#layers);
    if (autoplay) this.play();
    else if (startsOpen) Object.assign(this.#state, { aim: "open", isOn: true, hasArrived: true, time: source.hold });
    this.#recallSparks();
    this.#draw();
  }

  get time() {
    return this.#state.time;
  }

  get duration() {
    return this.#timeline.duration;
  }

  get progress() {
    return this.#state.isOn ? this.#progressAt(this.time) : 0;
  }

  get finished() {
    return this.#state.hasFinished;
  }

  /** The layer of that name, which can be hidden or moved and has `uniforms`. */
  layer(name) {
    return chosen(Object.fromEntries(this.#layers.map((layer) => [layer.name, layer])), name);
  }

  play() {
    this.#state.isOn = false;
    this.#start("play");
  }

  open() {
    this.#start("open");
  }

  close() {
    if (this.#state.isOn) this.#state.aim = "close";
  }

  stop() {
    Object.assign(this.#state, { aim: "rest", isOn: false });
    this.#recallSparks();
    this.#draw();
  }

  seek(seconds) {
    const [state, time] = [this.#state, THREE.MathUtils.clamp(seconds, 0, this.duration)];
    Object.assign(state, { aim: state.isOn ? state.aim : "rest", isOn: true, hasFinished: false, time, clock: time * this.timeScale, blend: 0 });
    this.#recallSparks();
    this.#draw();
  }

  update(seconds) {
    const [state, wasOn] = [this.#state, this.#state.isOn];
    this.#clockStart ||= 60 * Math.random();
    if (state.aim === "rest") {
      if (wasOn) this.#draw();
      return;
    }
    state.clock += seconds * Math.max(this.timeScale, 0);
    state.blend = Math.max(state.blend - seconds / BLEND_SECONDS, 0);
    if (wasOn) this.#advance(seconds);
    this.#draw();
    const isOpen = state.aim === "play" ? state.time >= this.#timeline.hold : state.aim === "open" && this.progress === 1;
    if (isOpen && !state.hasArrived) {
      state.hasArrived = true;
      this.dispatchEvent({ type: "opened" });
    }
    if (wasOn && !state.isOn) this.dispatchEvent({ type: "closed" });
    if (state.isOn || state.aim === "rest" || (this.timeScale > 0 && this.#hasSparks())) return;
    this.stop();
    state.hasFinished = true;
    this.dispatchEvent({ type: "finished" });
    if (this.freeWhenFinished && !state.isOn) this.removeFromParent().dispose();
  }

  clone() {
    const settings = Object.fromEntries(SETTINGS.map((key) => [key, this[key]]));
    const copy = new SwirlObject(...this.#made, { ...settings, color: this.color }).copy(this, false);
    for (const child of this.children) if (!this.#layers.includes(child)) copy.add(child.clone());
    copy.#layers.forEach((layer, index) => layer.copy(this.#layers[index], false).parts[0].copyUniforms(this.#layers[index]));
    copy.#state = { ...this.#state };
    copy.#recallSparks();
    copy.#draw();
    return copy;
  }

  dispose() {
    for (const layer of this.#layers) for (const part of [...layer.parts, layer.light]) part?.dispose();
  }

  #hasSparks() {
    return this.#layers.some((layer) => layer.hasSparks);
  }

  #start(aim) {
    const state = this.#state;
    if (!state.isOn) Object.assign(state, { time: 0, blend: 0, clock: this.#hasSparks() ? state.clock : 0 });
    Object.assign(state, { hasArrived: state.hasArrived && this.progress === 1, hasFinished: false, isOn: true, aim });
  }

  #advance(seconds) {
    const [state, { hold, release, duration, playEnd, loops, isStill }] = [this.#state, this.#timeline];
    const opening = hold / Math.max(this.openSeconds, 1e-4);
    const closing = (duration - release) / Math.max(this.closeSeconds, 1e-4);
    if (state.aim === "play") {
      this.#runTo(duration, closing, this.#runTo(release, 1, this.#runTo(hold, opening, seconds)));
      state.isOn = state.time < playEnd;
    } else if (state.aim === "open") {
      if (state.time < hold) this.#runTo(hold, opening, seconds);
      else if (state.time > release) state.time = Math.max(state.time - seconds * closing, release);
      else state.time = loops ? hold + ((state.time + seconds - hold) % (release - hold)) : Math.min(state.time + seconds, release);
    } else if (state.time < hold) {
      state.time = Math.max(state.time - seconds * opening, 0);
      state.isOn = state.time > 0;
    } else {
      if (state.time < release) Object.assign(state, { leftAt: state.time, blend: Number(!isStill), time: release });
      this.#runTo(duration, closing, seconds);
      state.isOn = state.time < duration;
    }
  }

  // Gives the seconds that are left on arriving.
  #runTo(end, speed, seconds) {
    const state = this.#state;
    if (state.time >= end) return seconds;
    const needed = (end - state.time) / speed;
    state.time = needed <= seconds + 1e-5 ? end : state.time + seconds * speed;
    return Math.max(seconds - needed, 0);
  }

  #progressAt(time) {
    const { hold, release, duration } = this.#timeline;
    return time < hold ? time / hold : time <= release ? 1 : (duration - time) / (duration - release);
  }

  #sample(track, time) {
    if (track.length === 1) return track[0];
    const at = time / this.#timeline.step;
    const row = Math.min(Math.floor(at), track.length - 2);
    return mixed(track[row], track[row + 1], Math.min(at - row, 1));
  }

  #now(track) {
    const { time, leftAt, blend } = this.#state;
    return mixed(this.#sample(track, time), this.#sample(track, leftAt), THREE.MathUtils.smoothstep(blend, 0, 1));
  }

  // The object's own curves take the place of a layer's while it opens and closes.
  #curved([strength, radius, ...others], time) {
    const along = this.#progressAt(time);
    if (along < 1 || this.#timeline.isStill) {
      if (this.strengthCurve) strength = Math.max(this.strengthCurve(along), 0) * Math.ceil(along);
      if (this.radiusCurve) radius = Math.max(this.radiusCurve(along), 0);
    }
    return [strength, radius, ...others];
  }

  #clockOf({ data }) {
    return (this.#state.clock + this.varies * this.#clockStart) * data.pace + this.#now(data.tracks.lead)[0];
  }

  // Works out what each layer has thrown, as if the timeline had been played up to now.
  #recallSparks() {
    const { aim, isOn, time } = this.#state;
    const isHeld = aim === "open" && this.progress === 1;
    for (const layer of this.#layers.filter(({ history }) => history.length)) {
      const { historyStep, pace, tracks } = layer.data;
      const [steps, secondsAStep] = [this.#clockOf(layer) / historyStep, historyStep / Math.max(this.timeScale * pace, 1e-4)];
      layer.steps = Math.floor(steps);
      layer.history = layer.history.map((_, index) => {
        const then = isHeld ? time : Math.max(time - (steps - layer.steps + index) * secondsAStep, 0);
        return isOn ? this.#curved(this.#sample(tracks.ramps, then), then).slice(0, 3) : [0, 0, 0];
      });
    }
  }

  #draw() {
    const isOwnColor = this.color.toArray().every((part, index) => Math.abs(part - this.#timeline.color[index]) < 1e-4);
    for (const layer of this.#layers) {
      const { tracks, parameters, growth, historyStep } = layer.data;
      const ramps = this.#state.isOn ? this.#curved(this.#now(tracks.ramps), this.time) : [0, 0, 0, 0];
      const [position, scale, clock] = [this.#now(tracks.position), this.#now(tracks.scale), this.#clockOf(layer)];
      const [color, steps] = [isOwnColor ? layer.data.color : this.color.toArray(), historyStep ? clock / historyStep : 0];
      const passed = THREE.MathUtils.clamp(Math.floor(steps) - layer.steps, 0, layer.history.length);
      layer.history = [...Array(passed).fill(ramps.slice(0, 3)), ...layer.history].slice(0, layer.history.length);
      layer.steps = Math.floor(steps);
      layer.drive({
        ...Object.fromEntries(layer.history.map((each, index) => [`object_history_$${index + 1}`, each])),
        object_driven: 1,
        object_clock: [clock, 1 - (steps - layer.steps)],
        object_ramps: ramps.slice(0, 3),
        object_closing: Math.round(ramps[3]),
        object_color: color.map((part) => part * this.intensity),
        object_opacity: 1 - this.transparency,
        soft_fade: this.softFade,
        floor_below: (this.floorBelow + position[1]) / Math.abs(scale[1]),
      });
      for (const [key, track] of Object.entries(parameters)) {
        const value = this.#now(track);
        layer.uniforms[key].value = value.length > 1 ? value : value[0];
      }
      layer.parts.forEach((part, index) => {
        part.visible = ramps[0] > 0 || (!!layer.data.parts[index].lingers && layer.hasSparks);
        part.position.fromArray(position);
        part.quaternion.fromArray(this.#now(tracks.rotation)).normalize();
        part.scale.fromArray(scale).multiplyScalar(index ? 1 : Math.max(THREE.MathUtils.clamp(ramps[1], ...growth), 1e-4));
        part.frustumCulled = !layer.data.onScreen && !this.billboard;
      });
      // It stays while closed, since three.js compiles every material again when a light comes or goes.
      if (!layer.light && this.lightEnergy > 0 && tracks.light.some(([share]) => share > 0)) layer.add((layer.light = new THREE.PointLight()));
      if (!layer.light) continue;
      const energy = this.lightEnergy * this.intensity * (1 - this.transparency) * this.#now(tracks.light)[0];
      layer.light.position.set(0, 0, 0.7 * scale[2]).applyQuaternion(layer.parts[0].quaternion).add(layer.parts[0].position);
      layer.light.color.fromArray(color);
      layer.light.intensity = 4 * energy * scale[1] ** 2 * ramps[0] * ramps[1] * ramps[2];
    }
  }

  #beforeDrawing(layer, part, renderer, scene, camera) {
    SwirlEffect.prototype.onBeforeRender.call(part, renderer);
    const needsDepth = layer.data.readsDepth || layer.uniforms.soft_fade?.value > 0;
    const depth = needsDepth ? depthOf(renderer, scene, camera, layer.uniforms.screen_size.value) : null;
    layer.drive({ object_fog: fogAt(part, scene, camera), depth_texture: depth });
    if (!this.billboard) return;
    const [position, scale] = [this.getWorldPosition(new THREE.Vector3()), this.getWorldScale(new THREE.Vector3())];
    part.matrixWorld.compose(position, camera.getWorldQuaternion(new THREE.Quaternion()), scale).multiply(layer.matrix).multiply(part.matrix);
  }
}

export async function create({ source = Object.keys(sources)[0], ...settings } = {}) {
  const load = (layer) => Promise.all(layer.parts.map(({ kind }) => texturesOf(kinds[kind] ?? parts[kind])));
  return new SwirlObject(sources[source], await Promise.all(chosen(sources, source).layers.map(load)), settings);
}

/** A fountain of copies of the sheet, each of which plays it once and fades. */
export class SwirlParticles extends SwirlEffect {
  constructor(kind, textures, { count = 12, life = 2, speed = 0.75, size = 0.4 } = {}) {
    super(kind, textures);
    this.stop();
    const seeds = Float32Array.from({ length: 4 * count }, (_, n) => (n % 4 ? Math.random() : n / (4 * count)));
    this.geometry = Object.assign(new THREE.InstancedBufferGeometry().copy(this.geometry), { instanceCount: count });
    this.geometry.setAttribute("seed", new THREE.InstancedBufferAttribute(seeds, 4));
    this.material.defines.SWIRL_PARTICLES = 1;
    this.uniforms.emitter = { value: [life, speed, size] };
    this.frustumCulled = false;
  }

  clone() {
    return Object.assign(super.clone(), { geometry: this.geometry.clone() });
  }

  onBeforeRender(renderer, scene, camera) {
    super.onBeforeRender(renderer);
    this.uniforms.object_fog.value = fogAt(this, scene, camera);
  }
}

export async function createParticles(settings) {
  return new SwirlParticles(chosen(parts, "particles"), await texturesOf(parts.particles), settings);
}
