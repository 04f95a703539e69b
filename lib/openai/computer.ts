import { BrowserError } from "openai/helpers/browser";
import { type ComputerScreenshot, ComputerToolset } from "openai/helpers/computer";
import type { ComputerAction } from "openai/resources/responses/responses";
import { FollowspotDriver } from "./driver.js";
import type { CallOptions } from "./members.js";

/**
 * The SDK's `ComputerToolset`, with the active tab as its screen. It has no address bar, so navigate first.
 *
 * An error would end the whole run, so an action that cannot be done has no effect, as on a real screen,
 * and is logged. Only a lost browser or a screen that cannot be captured throws.
 */
export function createComputerToolset(driver: FollowspotDriver): ComputerToolset {
  if (!(driver instanceof FollowspotDriver)) {
    throw new TypeError("createComputerToolset takes a FollowspotDriver. Was `launch` awaited?");
  }
  const ignoreBrowserError = (error: unknown): void => {
    if (!(error instanceof BrowserError)) throw error;
  };
  // A lost browser is reported by the screenshot that ends every call.
  const act = (action: ComputerAction, options: CallOptions): Promise<void> =>
    driver.performComputerAction(action, options).then(() => {}, ignoreBrowserError);
  const screenshot = async (options: CallOptions): Promise<ComputerScreenshot> => {
    const capture = (): Promise<string> => driver.performComputerAction({ type: "screenshot" }, options);
    // The tab may close or crash during the first try.
    const dataUrl = await capture().catch((error: unknown) => (ignoreBrowserError(error), capture()));
    return { type: "computer_screenshot", ...(await driver.images.source(dataUrl, options.signal)) };
  };
  return new ComputerToolset({
    click: act,
    double_click: act,
    drag: act,
    keypress: act,
    move: act,
    scroll: act,
    type: act,
    wait: act,
    screenshot,
  });
}
