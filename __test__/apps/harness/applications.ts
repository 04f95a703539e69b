// How each application is started. Its settings are in `projects/`.
import { randomUUID } from "node:crypto";
import { NODE_RED, PYTHON } from "./install.js";
import type { ServerOptions } from "./server.js";

const python = (line: string): string[] => [PYTHON, ...line.split(" ")];

/** JupyterLab runs code for whoever reaches it, so it keeps its authentication. */
export const JUPYTER_TOKEN = randomUUID();

export const django: ServerOptions = {
  project: "django",
  prepare: [python("seed.py")],
  command: (port) => python(`-m django runserver --settings settings --noreload 127.0.0.1:${port}`),
  readyPath: "/admin/login/",
};

export const jupyterLab: ServerOptions = {
  project: "jupyterlab",
  command: (port) => python(`-m jupyterlab --port ${port} --IdentityProvider.token=${JUPYTER_TOKEN}`),
  readyPath: "/api",
};

export const streamlit: ServerOptions = {
  project: "streamlit",
  command: (port) => python(`-m streamlit run app.py --server.port ${port}`),
  readyPath: "/_stcore/health",
};

export const nodeRed: ServerOptions = {
  project: "node-red",
  command: (port) => [
    process.execPath,
    NODE_RED,
    ...`--no-telemetry --userDir . --settings ./settings.cjs --port ${port}`.split(" "),
  ],
  readyPath: "/flows",
};
