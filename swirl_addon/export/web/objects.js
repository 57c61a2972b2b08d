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

// The shader places each corner by its UV.
function bodyGeometry(count) {
  const uvs = Float32Array.from({ length: 6 * count }, (_, n) => (n % 2 ? (n >> 1) % 3 : Math.floor(n / 6)));
  return new THREE.BufferGeometry()
    .setAttribute("position", new THREE.BufferAttribute(new Float32Array(9 * count), 3))
    .setAttribute("uv", new THREE.BufferAttribute(uvs, 2));
}

const SETTINGS = ["openSeconds", "closeSeconds", "strengthCurve", "radiusCurve", "timeScale", "intensity", "lightEnergy",
  "transparency", "billboard", "softFade", "floorBelow"];

/** An effect that a game opens and closes. Both are safe to call at any moment. */
export class SwirlObject extends THREE.Group {
  intensity = 1;
  transparency = 0;
  billboard = false;
  softFade = 0.3;
  floorBelow = 1;
  progress = 0;
  #made;
  #target = 0;
  #closing = false;
  #clock = 0;
  #history;
  #quad;
  #bodies = []; // what the effect generates round its surface, such as sparks
  #light = null;

  constructor(source, textures, { startsOpen = false, color, ...settings } = {}) {
    super();
    this.#made = [source, textures];
    const { openSeconds, closeSeconds, timeScale, lightEnergy } = source;
    const curves = { strengthCurve: curveOf(source.strengthKeys), radiusCurve: curveOf(source.radiusKeys) };
    Object.assign(this, { openSeconds, closeSeconds, timeScale, lightEnergy }, curves, settings);
    this.color = color === undefined ? new THREE.Color().fromArray(source.color) : new THREE.Color(color);
    this.progress = this.#target = Number(startsOpen);
    this.#history = Array(9).fill(this.#ramps());
    this.#quad = new SwirlEffect(kinds[source.kind], textures.quad);
    this.#quad.stop();
    this.uniforms = this.#quad.uniforms;
    for (const [name, triangles] of Object.entries(source.bodies)) {
      const body = new SwirlEffect(parts[name], textures[name]);
      body.geometry = bodyGeometry(triangles);
      body.frustumCulled = false;
      Object.assign(this.uniforms, { ...body.uniforms, ...this.uniforms });
      body.uniforms = body.material.uniforms = this.uniforms;
      this.#bodies.push(body);
    }
    for (const part of [this.#quad, ...this.#bodies]) {
      part.onBeforeRender = (...drawing) => this.#beforeDrawing(part, ...drawing);
      this.add(part);
    }
    this.update(0);
  }

  open() {
    this.#target = 1;
  }

  close() {
    this.#target = 0;
  }

  update(seconds) {
    const [before, { historyStep, growth }] = [this.progress, this.#made[0]];
    if (before === 0 || before === 1) this.#closing = before === 1;
    const step = seconds / Math.max(this.#target > before ? this.openSeconds : this.closeSeconds, 1e-4);
    this.progress = THREE.MathUtils.clamp(this.#target, before - step, before + step);
    const [ramps, steps] = [this.#ramps(), Math.floor(this.#clock / historyStep)];
    this.#clock += seconds * Math.max(this.timeScale, 0);
    const passed = Math.min(Math.floor(this.#clock / historyStep) - steps, 9);
    this.#history = [...Array(passed).fill(ramps), ...this.#history].slice(0, 9);
    this.#drive({
      ...Object.fromEntries(this.#history.map((each, index) => [`object_history_$${index + 1}`, each])),
      object_driven: 1,
      object_clock: [this.#clock, 1 - ((this.#clock / historyStep) % 1)],
      object_ramps: ramps,
      object_closing: Number(this.#closing),
      object_color: this.color.toArray().map((part) => part * this.intensity),
      object_opacity: 1 - this.transparency,
      soft_fade: this.softFade,
      floor_below: this.floorBelow,
    });
    this.#quad.visible = this.progress > 0;
    this.#quad.scale.setScalar(Math.max(THREE.MathUtils.clamp(ramps[1], ...growth), 1e-4));
    for (const body of this.#bodies) body.visible = this.progress > 0 || this.#history.some(([strength]) => strength > 0);
    // It stays while closed, since three.js compiles every material again when a light comes or goes.
    if (this.lightEnergy > 0 && !this.#light) this.add((this.#light = new THREE.PointLight().translateZ(0.3)));
    if (this.#light) {
      this.#light.color.copy(this.color);
      this.#light.intensity = 4 * this.lightEnergy * this.intensity * (1 - this.transparency) * ramps[0] * ramps[1] * ramps[2];
    }
    if (this.progress !== before && this.progress === this.#target) this.dispatchEvent({ type: this.progress ? "opened" : "closed" });
  }

  clone() {
    const settings = Object.fromEntries(SETTINGS.map((key) => [key, this[key]]));
    const copy = new SwirlObject(...this.#made, { ...settings, color: this.color }).copy(this, false);
    const own = [this.#quad, ...this.#bodies, this.#light];
    for (const child of this.children) if (!own.includes(child)) copy.add(child.clone());
    copy.#quad.copyUniforms(this.#quad);
    [copy.progress, copy.#target, copy.#closing] = [this.progress, this.#target, this.#closing];
    [copy.#clock, copy.#history] = [this.#clock, this.#history];
    copy.update(0);
    return copy;
  }

  dispose() {
    for (const part of [this.#quad, ...this.#bodies, this.#light]) part?.dispose();
  }

  #ramps() {
    const { progress } = this;
    return [Math.max(this.strengthCurve(progress), 0) * Math.ceil(progress), Math.max(this.radiusCurve(progress), 0), progress];
  }

  #drive(values) {
    for (const [key, value] of Object.entries(values)) if (this.uniforms[key]) this.uniforms[key].value = value;
  }

  #beforeDrawing(part, renderer, scene, camera) {
    SwirlEffect.prototype.onBeforeRender.call(part, renderer);
    const needsDepth = kinds[this.#made[0].kind].readsDepth || this.uniforms.soft_fade?.value > 0;
    const depth = needsDepth ? depthOf(renderer, scene, camera, this.uniforms.screen_size.value) : null;
    this.#drive({ object_fog: fogAt(this, scene, camera), depth_texture: depth });
    if (!this.billboard) return;
    const [position, scale] = [part.getWorldPosition(new THREE.Vector3()), part.getWorldScale(new THREE.Vector3())];
    part.matrixWorld.compose(position, camera.getWorldQuaternion(new THREE.Quaternion()), scale);
  }
}

export async function create({ source = Object.keys(sources)[0], ...settings } = {}) {
  const { kind, bodies } = chosen(sources, source);
  const textures = { quad: await texturesOf(kinds[kind]) };
  for (const name of Object.keys(bodies)) textures[name] = await texturesOf(parts[name]);
  return new SwirlObject(sources[source], textures, settings);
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
