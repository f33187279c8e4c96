import { type PointerEvent, type ReactNode, useRef, useState } from "react";
import { uploadFile } from "../../data/forms.ts";
import { fileOf, fileUrl } from "../../data/record-json.ts";
import { Button } from "../../kit/button.tsx";
import { messageOf } from "../../kit/failure.ts";
import { useWords } from "../../words/use-words.ts";
import { StoredImage } from "../values/stored-image.tsx";
import { type ControlProps, usePendingInput } from "./control-props.ts";
import { PAD, type Point, paint, pictureOf, pointOn } from "./signature-pad.ts";

interface Drawing {
  readonly strokes: Point[][];
  name: string;
  /** The pointer that is drawing. Another one, such as a resting palm, is ignored. */
  pointer?: number;
  /** It shows something that has not been uploaded. */
  isUnsent: boolean;
}

const blank = (): Drawing => ({ strokes: [], name: "", isUnsent: false });

/** Drawn, or typed by someone who cannot draw. It is uploaded when the form is saved, since no stroke is known to be the last. */
export function SignatureControl(props: ControlProps): ReactNode {
  const { field, value, onChange, onEdit, input } = props;
  const words = useWords();
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawing = useRef(blank());
  const [name, setName] = useState("");
  const [isDrawn, setDrawn] = useState(false);
  const stored = isDrawn ? undefined : fileOf(value);

  usePendingInput(props, { isPending: () => drawing.current.isUnsent, finish: upload });

  async function upload(): Promise<string | undefined> {
    if (!drawing.current.isUnsent || canvas.current === null) return undefined;
    try {
      onChange({ ...(await uploadFile(await pictureOf(canvas.current, field.name), new AbortController().signal)) });
      drawing.current.isUnsent = false;
      return undefined;
    } catch (error) {
      return words.form.uploadFailed({ reason: messageOf(error, words) });
    }
  }

  function repaint(): void {
    if (canvas.current) paint(canvas.current, drawing.current.strokes, drawing.current.name);
  }

  function changed(): void {
    const hasInk = drawing.current.strokes.length > 0 || drawing.current.name.trim() !== "";
    drawing.current.isUnsent = hasInk;
    setDrawn(hasInk);
    setName(drawing.current.name);
    repaint();
    if (fileOf(value)) onChange(null);
    else onEdit();
  }

  function begin({ currentTarget, nativeEvent, pointerId, button }: PointerEvent<HTMLCanvasElement>): void {
    if (button !== 0 || drawing.current.pointer !== undefined) return;
    currentTarget.setPointerCapture(pointerId);
    drawing.current.pointer = pointerId;
    drawing.current.strokes.push([pointOn(currentTarget, nativeEvent)]);
    changed();
  }

  function extend({ currentTarget, nativeEvent, pointerId }: PointerEvent<HTMLCanvasElement>): void {
    if (pointerId !== drawing.current.pointer) return;
    drawing.current.strokes.at(-1)?.push(pointOn(currentTarget, nativeEvent));
    repaint();
  }

  function end({ pointerId }: PointerEvent): void {
    if (pointerId === drawing.current.pointer) drawing.current.pointer = undefined;
  }

  return (
    <div className="signature-control">
      {stored && <StoredImage src={fileUrl(stored)} alt={words.form.signed} />}
      <canvas
        {...PAD}
        ref={canvas}
        hidden={stored !== undefined}
        role="img"
        aria-label={isDrawn ? words.form.signed : words.form.signHere}
        onPointerDown={begin}
        onPointerMove={extend}
        onLostPointerCapture={end}
      />
      <input
        {...input}
        className="input"
        autoComplete="off"
        placeholder={words.form.signByTyping}
        value={name}
        onChange={({ target }) => {
          drawing.current.name = target.value;
          changed();
        }}
      />
      <Button
        onClick={() => {
          drawing.current = blank();
          changed();
        }}
      >
        {words.form.clearSignature}
      </Button>
    </div>
  );
}
