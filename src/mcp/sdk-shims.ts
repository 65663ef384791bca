// The build puts this in place of the SDK's own shims. Those load Ajv, a third of the server's code, which the SDK uses
// only on answers to elicitation. We elicit nothing, and zod checks the tools' arguments.
export const { process } = globalThis;

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("This server is built without a JSON Schema validator.");
  }
}
