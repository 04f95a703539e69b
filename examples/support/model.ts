import { scriptedModel, type ScriptedStep } from "followspot/testing";
import OpenAI from "openai";

export const MODEL = process.env.OPENAI_MODEL ?? "gpt-6-luna";

/** The real model if there is a key, else one that follows `script`. Says which. */
export function realOrScripted(script: ScriptedStep[]): OpenAI {
  if (process.env.OPENAI_API_KEY) {
    console.log(`Using ${MODEL}.`);
    return new OpenAI();
  }
  console.log("Using a scripted model, since OPENAI_API_KEY is not set. The browser and the SDK are real.");
  return scriptedModel(script);
}
