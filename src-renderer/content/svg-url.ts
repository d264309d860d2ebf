/** An SVG is shown as an image, in which its scripts do not run and its links do not load. */
export function svgUrl(source: string): string {
  return `data:image/svg+xml,${encodeURIComponent(source.toWellFormed())}`;
}
