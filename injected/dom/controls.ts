// What counts as a control.

export const FIELDS_AND_BUTTONS = "input:not([type=hidden]), select, textarea, button, [role=button]";
export const CONTROLS = `${FIELDS_AND_BUTTONS}, a[href], summary, [role=link]`;
/** Inputs that are clicked rather than filled, often through their label. */
export const CLICKED_INPUTS = "input:is([type=checkbox], [type=radio], [type=file])";
/** Attributes that name an element. */
export const NAME_ATTRIBUTES = ["aria-label", "title", "alt", "placeholder"];
/** The longest field value that is reported. */
export const MAX_VALUE = 100_000;

export type FormControl = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const isFieldTag = (tag: string): boolean => tag === "input" || tag === "textarea" || tag === "select";
export const isInputOrTextArea = (node: unknown): node is HTMLInputElement | HTMLTextAreaElement =>
  node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;
export const isFormControl = (node: Node): node is FormControl =>
  isInputOrTextArea(node) || node instanceof HTMLSelectElement;
export const isEditor = (element: Element): boolean =>
  !isFormControl(element) && (element as HTMLElement).isContentEditable;
