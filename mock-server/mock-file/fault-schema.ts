import { z } from "zod";
import { type FaultChoice, faultProblem, parseFaultChoice } from "../faults/choice.ts";

/** Which ids and settings exist is for the registry to say, so the schema for editors doesn't age with each new fault. */
export const faultChoiceSchema: z.ZodType<FaultChoice> = z
  .union([
    z.string().describe('As after --fault, such as "latency:ms=200,tool=forecast".'),
    z.looseObject({
      id: z.string().describe('One of those that "mcpscope faults" lists.'),
      method: z.string().optional().describe("Only for this method."),
      tool: z.string().optional().describe("Only for calls of this tool."),
      nth: z.number().optional().describe("Only for the Nth of the selected requests."),
      chance: z.number().optional().describe("The share of the selected requests that it hits, from 0 to 1."),
      seed: z.number().optional().describe("The same seed picks the same requests."),
    }),
  ])
  .transform((written, context) => {
    const choice = typeof written === "string" ? parseFaultChoice(written) : (written as FaultChoice);
    const problem = faultProblem(choice);
    if (problem) context.addIssue({ code: "custom", path: [problem.key], message: problem.message });
    return choice;
  });
