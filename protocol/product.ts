/** How mcpscope names itself to peers. A test keeps the version in step with package.json. */
export const PRODUCT = { name: "mcpscope", version: "0.1.0" } as const;
