// The controls for single values.

import { type ReactNode, use } from "react";
import { sameJson } from "../../../../protocol/json/json.ts";
import { pointerTo } from "../../../../protocol/json/problem.ts";
import { useJsonText } from "../editor/json-text.ts";
import { previewOf } from "../json/preview.ts";
import { GrowingText, rowsFor } from "../ui/GrowingText.tsx";
import { FormContext, type Slot, type SlotControl } from "./control.ts";
import { readNumber, standsFor } from "./number-text.ts";
import type { VariantOf } from "./shape.ts";

export function StringInput(props: SlotControl): ReactNode {
  const { value, required, onChange, attributes } = props;
  const text = typeof value === "string" ? value : "";
  return (
    <GrowingText
      {...attributes}
      placeholder={placeholderOf(props)}
      value={text}
      onChange={({ target }) => onChange(target.value === "" && !required ? undefined : target.value)}
    />
  );
}

/** A text input, since a number input rounds long integers and refuses the bad input that one may want to send. */
export function NumberInput(props: SlotControl & { typed: string; onType(text: string): void }): ReactNode {
  const { value, typed, onType, onChange, attributes } = props;
  return (
    <input
      {...attributes}
      autoComplete="off"
      placeholder={placeholderOf(props)}
      value={standsFor(typed, value) ? typed : String(value ?? "")}
      onChange={({ target }) => {
        onType(target.value);
        onChange(readNumber(target.value));
      }}
    />
  );
}

export function EnumSelect(props: SlotControl<VariantOf<"enum">>): ReactNode {
  const { variant, value, required, onChange, attributes } = props;
  const isListed = value === undefined || variant.choices.some((choice) => sameJson(choice.value, value));
  const choices = isListed ? variant.choices : [...variant.choices, { value, label: previewOf(value) }];
  const options = [
    ...(required && value !== undefined ? [] : [{ value: undefined, label: unsetText(props) }]),
    ...choices,
  ].map((choice, key) => ({ ...choice, key }));
  return (
    <select
      {...attributes}
      data-unset={value === undefined}
      value={optionValue(value)}
      onChange={({ target }) => onChange(options[target.selectedIndex]?.value)}
    >
      {options.map((option) => (
        <option key={option.key} value={optionValue(option.value)}>
          {option.label}
        </option>
      ))}
    </select>
  );
}

function optionValue(value: unknown): string {
  if (value === undefined) return "";
  // Plain words stand for themselves; a string that could be taken for another value is quoted.
  return typeof value === "string" && /^(?!true$|false$|null$)\p{L}/u.test(value) ? value : previewOf(value, 1000);
}

export function JsonInput(props: SlotControl): ReactNode {
  const { value, path, onChange, attributes } = props;
  const { onSyntaxError } = use(FormContext);
  const { text, setText, error } = useJsonText(pointerTo(path), {
    value,
    onChange,
    onSyntaxError: (message) => onSyntaxError(pointerTo(path), message),
  });
  return (
    <>
      <textarea
        {...attributes}
        className="mono"
        rows={rowsFor(text)}
        spellCheck={false}
        aria-invalid={error ? true : undefined}
        placeholder={`${unsetText(props)}; JSON such as "text", 1 or {"a": true}`}
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {error && (
        <div className="field-note" role="alert">
          {error}
        </div>
      )}
    </>
  );
}

function placeholderOf(slot: Slot): string {
  if (slot.value === "") return "empty";
  return slot.value === null ? "null" : unsetText(slot);
}

function unsetText({ shape: { keywords } }: Slot): string {
  return keywords.default === undefined ? "not set" : `not set (${previewOf(keywords.default, 60)})`;
}
