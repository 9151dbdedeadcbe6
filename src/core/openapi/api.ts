import { isList, isObject, type Json, type JsonObject } from "../json.ts";
import { type References, referenceOf } from "./references.ts";

// Reads OpenAPI 2, 3.0 and 3.1 into one shape. Schemas stay as they were written, with their references.

export interface Api {
  readonly title: string;
  readonly version: string;
  readonly description: string;
  readonly servers: readonly { readonly url: string; readonly description: string }[];
  readonly securitySchemes: ReadonlyMap<string, JsonObject>;
  readonly tags: readonly { readonly name: string; readonly description: string }[];
  readonly operations: readonly Operation[];
}

export interface Operation {
  /** In capitals. */
  readonly method: string;
  /** For a webhook, its name. */
  readonly path: string;
  readonly isWebhook: boolean;
  readonly id: string;
  readonly summary: string;
  readonly description: string;
  readonly tags: readonly string[];
  readonly isDeprecated: boolean;
  /** Set if they differ from the API's. */
  readonly servers: Api["servers"];
  /** Any one of these will do. Each maps the schemes that it needs to their scopes. */
  readonly security: readonly JsonObject[];
  readonly parameters: readonly Parameter[];
  readonly body?: Body;
  readonly responses: readonly ApiResponse[];
  /** The requests that the API may send back. */
  readonly callbacks: readonly Operation[];
  /** The references to its parameters or its body that led nowhere. */
  readonly unresolved: readonly string[];
}

export interface Parameter {
  readonly name: string;
  /** path, query, header or cookie. */
  readonly location: string;
  readonly isRequired: boolean;
  readonly isDeprecated: boolean;
  readonly description: string;
  readonly schema: Json | undefined;
  readonly example: Json | undefined;
  /** How a list or an object is written, if the document says: one of version 3's styles, `tabDelimited` or `json`. */
  readonly style?: string;
  readonly explode?: boolean;
}

export interface Content {
  readonly mediaType: string;
  readonly schema: Json | undefined;
  readonly example: Json | undefined;
}

export interface Body {
  readonly isRequired: boolean;
  readonly description: string;
  readonly contents: readonly Content[];
}

export interface ApiResponse {
  readonly status: string;
  readonly description: string;
  readonly headers: readonly Parameter[];
  readonly contents: readonly Content[];
}

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/** Version 2's `collectionFormat` as a style. Its `csv` and `multi` are the default style of their place. */
const STYLES_OF_VERSION_2: Readonly<Record<string, string>> = {
  ssv: "spaceDelimited",
  pipes: "pipeDelimited",
  tsv: "tabDelimited",
};

export function textOf(value: Json | undefined): string {
  return typeof value === "string" || typeof value === "number" ? String(value).trim() : "";
}

export function listOf(value: Json | undefined): readonly Json[] {
  return isList(value) ? value : [];
}

export function entriesOf(value: Json | undefined): [string, Json | undefined][] {
  return isObject(value) ? Object.entries(value) : [];
}

function withoutExtensions(object: JsonObject): [string, Json | undefined][] {
  return entriesOf(object).filter(([key]) => !key.startsWith("x-"));
}

export function isOpenApi(document: Json | undefined): document is JsonObject {
  if (!isObject(document)) return false;
  // A package.json may have a key of the same name.
  const hasParts = ["info", "paths", "webhooks"].some((key) => isObject(document[key]));
  return hasParts && /^[23](?:\.|$)/.test(textOf(document.openapi ?? document.swagger));
}

export function readApi(document: JsonObject, references: References): Api {
  return new ApiReader(document, references).read();
}

class ApiReader {
  readonly #document: JsonObject;
  readonly #resolve: References["resolve"];

  constructor(document: JsonObject, references: References) {
    this.#document = document;
    this.#resolve = (value) => references.resolve(value);
  }

  read(): Api {
    const document = this.#document;
    const info = this.#resolve(document.info);
    const schemes = this.#resolve(this.#resolve(document.components).securitySchemes ?? document.securityDefinitions);
    return {
      title: textOf(info.title),
      version: textOf(info.version),
      description: textOf(info.description ?? info.summary),
      servers: document.swagger ? this.#serversOfVersion2() : this.#servers(document.servers),
      securitySchemes: new Map(entriesOf(schemes).map(([name, scheme]) => [name, this.#resolve(scheme)])),
      tags: this.#objects(document.tags).map((tag) => ({
        name: textOf(tag.name),
        description: textOf(tag.description),
      })),
      operations: [
        ...this.#operations(document.paths, false),
        ...this.#operations(document.webhooks ?? document["x-webhooks"], true),
      ],
    };
  }

  #objects(list: Json | undefined): JsonObject[] {
    return listOf(list).map(this.#resolve);
  }

  #servers(servers: Json | undefined): Api["servers"] {
    return this.#objects(servers).map(({ url, description, variables }) => {
      const defaults = entriesOf(variables).map(
        ([name, variable]) => `{${name}} is ${textOf(this.#resolve(variable).default)} by default.`,
      );
      return { url: textOf(url), description: [textOf(description), ...defaults].join(" ").trim() };
    });
  }

  #serversOfVersion2(): Api["servers"] {
    const { host, basePath, schemes = ["https"] } = this.#document;
    const origins = host ? listOf(schemes).map((scheme) => `${textOf(scheme)}://${textOf(host)}`) : [""];
    return origins.map((origin) => ({ url: origin + textOf(basePath), description: "" })).filter(({ url }) => url);
  }

  #operations(paths: Json | undefined, isWebhook: boolean): Operation[] {
    return withoutExtensions(this.#resolve(paths)).flatMap(([path, value]) => {
      const item = this.#resolve(value);
      const methods = Object.keys(item).filter((key) => METHODS.includes(key));
      return methods.map((method) => this.#operation(item, method, path, isWebhook));
    });
  }

  #operation(item: JsonObject, method: string, path: string, isWebhook: boolean): Operation {
    const operation = this.#resolve(item[method]);
    // An operation's own parameter replaces its path's of the same name and place.
    const all = [...this.#objects(item.parameters), ...this.#objects(operation.parameters)].filter(({ name }) => name);
    const parameters = [...new Map(all.map((each) => [`${each.in} ${each.name}`, each])).values()];
    const inBody = parameters.filter((each) => each.in === "body" || each.in === "formData");
    const responses = withoutExtensions(this.#resolve(operation.responses));
    // A callback's own callbacks are not read, since references could make them endless.
    const callbacks = isWebhook ? [] : entriesOf(operation.callbacks);
    return {
      method: method.toUpperCase(),
      path,
      isWebhook,
      id: textOf(operation.operationId),
      summary: textOf(operation.summary ?? item.summary),
      description: textOf(operation.description ?? item.description),
      tags: listOf(operation.tags).map(textOf),
      isDeprecated: operation.deprecated === true,
      servers: this.#servers(operation.servers ?? item.servers),
      security: this.#objects(operation.security ?? (isWebhook ? [] : this.#document.security)),
      parameters: parameters.filter((each) => !inBody.includes(each)).map((each) => this.#parameter(each)),
      body: operation.requestBody ? this.#body(operation.requestBody) : this.#bodyOfVersion2(inBody, operation),
      responses: responses.map(([status, response]) => this.#response(status, this.#resolve(response), operation)),
      callbacks: callbacks.flatMap(([, callback]) => this.#operations(callback, true)),
      unresolved: [
        ...[...listOf(item.parameters), ...listOf(operation.parameters)].filter((each) => !this.#resolve(each).name),
        ...(this.#resolve(operation.requestBody).content ? [] : [operation.requestBody]),
      ].flatMap((value) => referenceOf(value) ?? []),
    };
  }

  #parameter(parameter: JsonObject): Parameter {
    const { name, in: location, required, description, deprecated, example: _, ...inlineSchema } = parameter;
    return {
      name: textOf(name),
      location: textOf(location),
      isRequired: required === true || location === "path",
      isDeprecated: deprecated === true,
      description: textOf(description),
      // In version 2, a parameter is its own schema.
      schema: parameter.schema ?? this.#contents(parameter.content)[0]?.schema ?? inlineSchema,
      example: this.#example(parameter),
      ...this.#styleOf(parameter),
    };
  }

  #styleOf({ style, explode, content, collectionFormat }: JsonObject): Pick<Parameter, "style" | "explode"> {
    if (this.#document.swagger)
      return { style: STYLES_OF_VERSION_2[textOf(collectionFormat)], explode: collectionFormat === "multi" };
    if (this.#contents(content)[0]?.mediaType.includes("json")) return { style: "json" };
    return { style: textOf(style) || undefined, explode: typeof explode === "boolean" ? explode : undefined };
  }

  #example({ example, examples }: JsonObject): Json | undefined {
    return example ?? this.#resolve(entriesOf(examples)[0]?.[1]).value;
  }

  #contents(content: Json | undefined): Content[] {
    return entriesOf(content).map(([mediaType, value]) => {
      const media = this.#resolve(value);
      return { mediaType, schema: media.schema, example: this.#example(media) };
    });
  }

  #body(value: Json): Body {
    const { required, description, content } = this.#resolve(value);
    return { isRequired: required === true, description: textOf(description), contents: this.#contents(content) };
  }

  #mediaTypes(operation: JsonObject, key: "consumes" | "produces", fallback = "application/json"): string[] {
    const types = listOf(operation[key] ?? this.#document[key]).map(textOf);
    return types.length > 0 ? types : [fallback];
  }

  /** In version 2, a body is one parameter, or a parameter for each field of a form. */
  #bodyOfVersion2(parameters: readonly JsonObject[], operation: JsonObject): Body | undefined {
    if (parameters.length === 0) return undefined;
    const whole = parameters.find((each) => each.in === "body");
    const required = parameters.filter((each) => each.required === true).map(({ name }) => textOf(name));
    const properties = Object.fromEntries(parameters.map(({ name, in: _, required: __, ...field }) => [name, field]));
    const schema = whole ? whole.schema : { type: "object", properties, required };
    const types = this.#mediaTypes(operation, "consumes", whole ? undefined : "application/x-www-form-urlencoded");
    return {
      isRequired: required.length > 0,
      description: textOf(whole?.description),
      contents: types.map((mediaType) => ({ mediaType, schema, example: undefined })),
    };
  }

  #response(status: string, response: JsonObject, operation: JsonObject): ApiResponse {
    const { description, headers, content, schema, examples } = response;
    const ofVersion2 = (schema ? this.#mediaTypes(operation, "produces") : []).map((mediaType) => ({
      mediaType,
      schema,
      example: this.#resolve(examples)[mediaType],
    }));
    return {
      status,
      description: textOf(description),
      headers: entriesOf(headers).map(([name, header]) =>
        this.#parameter({ ...this.#resolve(header), name, in: "header" }),
      ),
      contents: [...this.#contents(content), ...ofVersion2],
    };
  }
}
