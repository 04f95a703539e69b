/** The bundles of `injected/`, made by the build and by vitest. The last three run in the page's own world. */
declare module "followspot:page-script" {
  export const main: string,
    recorder: string,
    webFetch: string,
    prompts: string,
    timerTracker: string,
    probe: string;
}
