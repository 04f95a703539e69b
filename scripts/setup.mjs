// Prepares a fresh clone for the tests.
import { ensurePython } from "./lib/python.mjs";
import { setUp } from "./lib/setup.mjs";

await setUp();
ensurePython();
