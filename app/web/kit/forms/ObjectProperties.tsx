import { type ReactNode, useState } from "react";
import { isObject, type JsonObject, objectAt, sameJson } from "../../../../protocol/json/json.ts";
import { useFirstRows } from "../json/first-rows.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import type { FieldGroup } from "./control.ts";
import { emptyValue, initialValue } from "./initial-value.ts";
import type { VariantOf } from "./shape.ts";

type ObjectProps = FieldGroup<VariantOf<"object">>;

export function ObjectProperties(props: ObjectProps): ReactNode {
  const { shape, variant, path, required, value, onChange, Field } = props;
  const [properties, more] = useFirstRows(variant.properties);
  const empty = (): JsonObject => [emptyValue(shape, variant)].find(isObject) ?? {};
  // The names that got their value only because the user's typing brought the object about.
  const [implied, setImplied] = useState<string[]>([]);
  // A top-level object shows its fields before it is set. Deeper ones open on request, so recursion ends.
  const opensOnRequest = path.length > 1 && variant.properties.length > 0;
  if (!isObject(value) && opensOnRequest) {
    return (
      <Button icon="plus" onClick={() => onChange(empty())}>
        Add fields
      </Button>
    );
  }

  function setProperty(name: string, next: unknown): void {
    const changed = withProperty(isObject(value) ? value : empty(), name, next);
    const stillImplied = (isObject(value) ? implied : Object.keys(changed)).filter((other) => other !== name);
    const holdsNothing =
      sameJson(changed, empty()) &&
      Object.keys(changed).every((key) => changed[key] === "" || stillImplied.includes(key));
    setImplied(stillImplied);
    onChange(holdsNothing && !required && !opensOnRequest ? undefined : changed);
  }
  return (
    <>
      {properties.map(({ name, label, required, shape }) => (
        <Field
          key={name}
          label={label}
          shape={shape()}
          path={[...path, name]}
          required={required}
          value={isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined}
          onChange={(next) => setProperty(name, next)}
        />
      ))}
      {more}
      <MapEntries {...props} value={objectAt(value)} setProperty={setProperty} />
    </>
  );
}

/** The properties that the schema doesn't name: a map's entries, and any that were typed as JSON. */
function MapEntries(
  props: ObjectProps & { value: JsonObject; setProperty(name: string, value: unknown): void },
): ReactNode {
  const { variant, path, value, onChange, setProperty, Field } = props;
  // An object puts keys that look like numbers first, which would move a row while its key is being typed.
  const [order, setOrder] = useState<string[]>([]);
  const declared = new Set(variant.properties.map(({ name }) => name));
  const names = [...new Set([...order, ...Object.keys(value)])].filter(
    (name) => Object.hasOwn(value, name) && !declared.has(name),
  );
  const [rows, more] = useFirstRows(names.map((name, key) => ({ name, key })));
  const isTaken = (name: string): boolean => Object.hasOwn(value, name) || declared.has(name);

  function rename(from: string, to: string): void {
    setOrder(names.map((name) => (name === from ? to : name)));
    onChange(Object.fromEntries(Object.entries(value).map(([name, member]) => [name === from ? to : name, member])));
  }
  function add(): void {
    let count = names.length + 1;
    while (isTaken(`key${count}`)) count++;
    setProperty(`key${count}`, initialValue(variant.extra()) ?? null);
  }
  return (
    <>
      {rows.map(({ name, key }) => (
        <Field
          key={key}
          label={name}
          heading={<KeyInput name={name} isTaken={isTaken} onRename={(to) => rename(name, to)} />}
          removeButton={<IconButton icon="close" label="Remove entry" onClick={() => setProperty(name, undefined)} />}
          shape={variant.extra()}
          path={[...path, name]}
          required
          value={value[name]}
          onChange={(next) => onChange({ ...value, [name]: next ?? null })}
        />
      ))}
      {more}
      {variant.isMap && (path.length > 0 || variant.describesExtra) && (
        <Button icon="plus" onClick={add}>
          Add entry
        </Button>
      )}
    </>
  );
}

function KeyInput({
  name,
  isTaken,
  onRename,
}: {
  name: string;
  isTaken(name: string): boolean;
  onRename(to: string): void;
}): ReactNode {
  const [refused, setRefused] = useState<string>();
  return (
    <input
      className="mono"
      aria-label="Key"
      aria-invalid={refused !== undefined}
      title={refused === undefined ? undefined : "Another entry has this key."}
      value={refused ?? name}
      onBlur={() => setRefused(undefined)}
      onChange={({ target }) => {
        const clashes = target.value !== name && isTaken(target.value);
        setRefused(clashes ? target.value : undefined);
        if (!clashes) onRename(target.value);
      }}
    />
  );
}

function withProperty(object: JsonObject, name: string, value: unknown): JsonObject {
  if (value !== undefined) return { ...object, [name]: value };
  const { [name]: _removed, ...rest } = object;
  return rest;
}
