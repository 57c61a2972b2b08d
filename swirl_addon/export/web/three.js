// $notice
//
//   const effect = await load("flipbook"); // or any other key of `kinds`
//   scene.add(effect);
//   effect.update(secondsSinceLastFrame);  // before each render
import * as THREE from "three";

const vertexShader = /* glsl */ `
$vertex`;

export const kinds = {
$kinds
};

async function loadTexture({ url, role, srgb, mips, nearest }) {
  const texture = await new THREE.TextureLoader().loadAsync(url.href);
  texture.colorSpace = srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  texture.wrapS = texture.wrapT = role === "noise" ? THREE.RepeatWrapping : THREE.ClampToEdgeWrapping;
  texture.generateMipmaps = mips;
  texture.magFilter = nearest ? THREE.NearestFilter : THREE.LinearFilter;
  texture.minFilter = mips ? THREE.LinearMipmapLinearFilter : texture.magFilter;
  texture.anisotropy = mips ? 8 : 1;
  return texture;
}

export class SwirlEffect extends THREE.Mesh {
  #kind;
  #playing = null;
  #elapsed = 0;

  constructor(kind, textures) {
    const values = { time: 0, modulate: [1, 1, 1, 1], screen_size: new THREE.Vector2(1, 1) };
    Object.assign(values, { screen_texture: null, depth_texture: null }, structuredClone(kind.defaults), textures);
    const material = new THREE.ShaderMaterial({
      vertexShader,
      fragmentShader: kind.fragmentShader,
      defines: kind.onScreen ? { SWIRL_ON_SCREEN: 1 } : {},
      uniforms: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
      transparent: true,
      depthWrite: false,
      depthTest: kind.depthTest,
      side: THREE.DoubleSide,
      forceSinglePass: true,
      blending: THREE.CustomBlending,
      blendSrc: kind.multiplies ? THREE.DstColorFactor : THREE.OneFactor,
      blendDst: kind.multiplies ? THREE.ZeroFactor : THREE.OneMinusSrcAlphaFactor,
      blendSrcAlpha: kind.multiplies ? THREE.ZeroFactor : THREE.OneFactor,
      blendDstAlpha: kind.multiplies ? THREE.OneFactor : THREE.OneMinusSrcAlphaFactor,
    });
    super(new THREE.PlaneGeometry(...kind.size), material);
    this.#kind = kind;
    this.uniforms = material.uniforms;
    this.frustumCulled = !kind.onScreen;
    const [first] = Object.keys(kind.plays);
    if (first) this.play(first);
  }

  /** Starts one of the kind's `plays` from its beginning. */
  play(name = Object.keys(this.#kind.plays)[0]) {
    if (!Object.hasOwn(this.#kind.plays, name)) throw new Error(`No animation named $${name}`);
    this.#playing = this.#kind.plays[name];
    this.#elapsed = 0;
    this.uniforms.auto_play.value = 0;
    this.update(0);
  }

  /** Leaves `frame` or `progress` for you to set. */
  stop() {
    this.#playing = null;
    if (this.uniforms.auto_play) this.uniforms.auto_play.value = 0;
  }

  get finished() {
    return !!this.#playing && !this.#playing.loop && this.#elapsed >= this.#playing.seconds;
  }

  update(seconds) {
    this.uniforms.time.value += seconds;
    if (!this.#playing) return;
    this.#elapsed += seconds;
    if (this.finished && this.#playing.next) {
      this.#elapsed -= this.#playing.seconds;
      this.#playing = this.#kind.plays[this.#playing.next];
    }
    const { key, start, end, loop } = this.#playing;
    const share = this.#elapsed / this.#playing.seconds;
    this.uniforms[key].value = start + (end - start) * (loop ? share % 1 : Math.min(share, 1));
  }

  // Copies what has been drawn so far, for the shader to bend.
  onBeforeRender(renderer) {
    if (!this.#kind.readsScreen) return;
    const { screen_size: { value: size }, screen_texture: screen } = this.uniforms;
    const target = renderer.getRenderTarget();
    const type = target ? target.texture.type : THREE.UnsignedByteType;
    if (target) size.set(target.width, target.height);
    else renderer.getDrawingBufferSize(size);
    const old = screen.value;
    if (old?.image.width !== size.x || old.image.height !== size.y || old.type !== type) {
      old?.dispose();
      screen.value = new THREE.FramebufferTexture(size.x, size.y);
      screen.value.type = type;
      screen.value.minFilter = screen.value.magFilter = THREE.LinearFilter;
    }
    renderer.copyFramebufferToTexture(screen.value);
  }

  dispose() {
    for (const { value } of Object.values(this.uniforms)) if (value?.isTexture) value.dispose();
    this.material.dispose();
    this.geometry.dispose();
  }
}

export async function load(name = "flipbook") {
  if (!Object.hasOwn(kinds, name)) {
    throw new Error(`No effect named $${name}: choose from $${Object.keys(kinds).join(", ")}`);
  }
  const textures = Object.entries(kinds[name].textures);
  const loaded = textures.map(async ([key, texture]) => [key, await loadTexture(texture)]);
  return new SwirlEffect(kinds[name], Object.fromEntries(await Promise.all(loaded)));
}
