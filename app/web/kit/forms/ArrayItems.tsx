import { type ReactNode, useState } from "react";
import { listOf, sameJson } from "../../../../protocol/json/json.ts";
import { pointerTo } from "../../../../protocol/json/problem.ts";
import { useFirstRows } from "../json/first-rows.tsx";
import { Lasting, useLasting } from "../state/lasting.tsx";
import { Button, IconButton } from "../ui/Button.tsx";
import { Checkbox } from "../ui/Field.tsx";
import type { FieldGroup } from "./control.ts";
import { initialValue } from "./initial-value.ts";
import type { EnumChoice, VariantOf } from "./shape.ts";

const MAX_CHECKBOXES = 40;

export function ArrayItems({
  variant,
  path,
  required,
  value,
  onChange,
  Field,
}: FieldGroup<VariantOf<"array">>): ReactNode {
  const items = listOf(value);
  // Rows are known by position, so a removal starts them afresh: none may keep its neighbour's half-typed text.
  const [removals, setRemovals] = useLasting(`removals from ${pointerTo(path)}`, 0);
  const [rows, more] = useFirstRows(items.map((item, index) => ({ item, index, key: String(index) })));
  const setItems = (next: unknown[]): void => onChange(next.length === 0 && !required ? undefined : next);

  const choices = choicesOf(variant, items);
  const [asRows, setAsRows] = useState(false);
  // Rows stay rows, even when an edit leaves something that checkboxes could show.
  if (!choices && !asRows) setAsRows(true);
  if (choices && !asRows) {
    return (
      <div className="schema-choices row wrap">
        {choices.map(({ value: choice, label }) => (
          <Checkbox
            key={label}
            label={label}
            checked={items.some((item) => sameJson(item, choice))}
            onChange={(on) => setItems(on ? [...items, choice] : items.filter((item) => !sameJson(item, choice)))}
          />
        ))}
        {!variant.isSet && (
          <Button variant="quiet" onClick={() => setAsRows(true)}>
            Order or repeat
          </Button>
        )}
      </div>
    );
  }

  function remove(index: number, button: HTMLElement): void {
    button.closest(".schema-field")?.parentElement?.querySelector<HTMLElement>(":scope > .schema-add")?.focus();
    setRemovals(removals + 1);
    setItems(items.toSpliced(index, 1));
  }
  return (
    <>
      <Lasting owner={`${pointerTo(path)} ${removals}`}>
        {rows.map(({ item, index, key }) => (
          <Field
            key={key}
            label={`${typeof path.at(-1) === "string" ? path.at(-1) : "item"} ${index + 1}`}
            removeButton={
              <IconButton icon="close" label="Remove item" onClick={(event) => remove(index, event.currentTarget)} />
            }
            shape={variant.item(index)}
            path={[...path, index]}
            required
            value={item}
            onChange={(next) => onChange(items.with(index, next ?? null))}
          />
        ))}
      </Lasting>
      {more}
      <Button
        className="schema-add"
        icon="plus"
        onClick={() => onChange([...items, initialValue(variant.item(items.length)) ?? null])}
      >
        Add item
      </Button>
    </>
  );
}

/** A set of fixed values is a row of checkboxes, unless it holds something that they can't show. */
function choicesOf(variant: VariantOf<"array">, items: unknown[]): EnumChoice[] | undefined {
  const [item, other] = variant.item(0).variants;
  if (other || item.kind !== "enum" || variant.item(0) !== variant.item(1)) return undefined;
  const isWords = item.choices.length <= MAX_CHECKBOXES && item.choices.every(({ value }) => typeof value === "string");
  const ticked = item.choices.filter((choice) => items.some((value) => sameJson(value, choice.value)));
  return isWords && ticked.length === items.length ? item.choices : undefined;
}
