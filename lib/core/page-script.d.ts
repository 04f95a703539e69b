/** The bundles of `injected/`, made by the build and by vitest. `prompts` and `probe` run in the page's own world. */
declare module "followspot:page-script" {
  export const main: string, recorder: string, webFetch: string, prompts: string, probe: string;
}
