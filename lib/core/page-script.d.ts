/** `injected/index.ts`, bundled into one script by the build and by vitest. */
declare module "followspot:page-script" {
  const source: string;
  export default source;
}
