export const complaints = [];
console.error = console.warn = (...words) => complaints.push(words.join(" "));
addEventListener("error", (event) => complaints.push(event.message));

export function pixelsOf(canvas) {
  const { width, height } = canvas;
  const pen = new OffscreenCanvas(width, height).getContext("2d");
  pen.drawImage(canvas, 0, 0);
  const bytes = Array.from(pen.getImageData(0, 0, width, height).data, (n) => String.fromCharCode(n));
  return { width, height, bytes: btoa(bytes.join("")) };
}
