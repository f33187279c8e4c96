import { CameraOff, ScanLine } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Button } from "../../kit/button.tsx";
import { Notice } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";

declare const BarcodeDetector: new () => {
  detect(picture: HTMLVideoElement): Promise<{ readonly rawValue: string }[]>;
};

export const canScan = (): boolean => "BarcodeDetector" in window && "mediaDevices" in navigator;

const LOOK_EVERY_MS = 150;
/** A code counts again only after it has been out of the picture for this long. */
const GONE_AFTER_MS = 2000;

interface CameraProps {
  readonly paused: boolean;
  readonly onScan: (text: string) => void;
}

export function Camera(props: CameraProps): ReactNode {
  const words = useWords().forms;
  const [status, setStatus] = useState<"off" | "on" | "failed">("off");
  const isOn = status === "on";
  return (
    <div className="camera stack">
      <Button icon={isOn ? CameraOff : ScanLine} onClick={() => setStatus(isOn ? "off" : "on")}>
        {isOn ? words.stopCamera : words.scanWithCamera}
      </Button>
      {isOn && <Viewfinder {...props} onFailure={() => setStatus("failed")} />}
      {status === "failed" && <Notice>{words.noCamera}</Notice>}
    </div>
  );
}

function Viewfinder({ paused, onScan, onFailure }: CameraProps & { readonly onFailure: () => void }): ReactNode {
  const words = useWords().forms;
  const video = useRef<HTMLVideoElement>(null);
  const [lastSeen] = useState(() => new Map<string, number>());
  const fail = useEffectEvent(onFailure);
  const see = useEffectEvent((codes: readonly string[]) => {
    const now = performance.now();
    for (const [code, at] of lastSeen) {
      if (codes.includes(code)) lastSeen.set(code, now);
      else if (now - at > GONE_AFTER_MS) lastSeen.delete(code);
    }
    const fresh = codes.find((code) => !lastSeen.has(code));
    if (fresh === undefined || paused) return;
    lastSeen.set(fresh, now);
    onScan(fresh);
  });

  useEffect(() => {
    const picture = video.current;
    let isWanted = true;
    async function watch(element: HTMLVideoElement): Promise<void> {
      const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "environment" } });
      try {
        const detector = new BarcodeDetector();
        element.srcObject = stream;
        while (isWanted) {
          const found = element.readyState >= element.HAVE_CURRENT_DATA ? await detector.detect(element) : [];
          if (isWanted) see(found.map(({ rawValue }) => rawValue));
          await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY_MS));
        }
      } finally {
        for (const track of stream.getTracks()) track.stop();
      }
    }
    if (picture) watch(picture).catch(() => isWanted && fail());
    return () => {
      isWanted = false;
    };
  }, []);

  return <video ref={video} autoPlay muted playsInline aria-label={words.cameraPicture} />;
}
