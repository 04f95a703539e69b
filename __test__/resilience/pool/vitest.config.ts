// A user's project in small, which host.test.ts runs in each of vitest's pools.
export default { test: { include: ["*.spec.ts"], testTimeout: 50_000 } };
