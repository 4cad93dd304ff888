// Notes the files that are on the screen or audible, and the frames that follow one another.

const MAX_TURNS = 200;

function makeWitness(clock) {
  const origins = traceOrigins();
  const [sounds, flat, elements] = [watchSounds(origins), watchFlatCanvases(origins), watchElements(clock, origins)];
  const [textures, three] = [watchTextures(origins), watchThreeModels(origins)];
  const [drawn, heard] = [new Set(), new Set()];
  let [last, turns, clips] = [[], [], []];

  const distance = ({ box: one }, { box: other }) =>
    Math.hypot(one.x + one.width / 2 - other.x - other.width / 2, one.y + one.height / 2 - other.y - other.height / 2);
  const isNear = (one, other) => distance(one, other) <= Math.max(one.box.width, one.box.height) / 2;

  /** A drawing has no identity. So a frame follows another when it is drawn where that one was. */
  function follow(pieces) {
    const unmatched = Map.groupBy(last, (piece) => piece.key);
    const come = pieces.filter((piece) => {
      const earlier = unmatched.get(piece.key) ?? [];
      const at = earlier.findIndex((one) => isNear(one, piece));
      if (at >= 0) piece.since = earlier.splice(at, 1)[0].since;
      return at < 0;
    });
    const gone = [...unmatched.values()].flat();
    for (const piece of come) {
      const at = gone.findIndex((one) => isNear(one, piece) && isNear(piece, one) && one.part[3] === piece.part[3]);
      if (at < 0) continue;
      const [before] = gone.splice(at, 1);
      piece.since = clock.now();
      if (before.since && turns.length < MAX_TURNS) turns.push([before, piece, (piece.since - before.since) / 1000]);
    }
    last = pieces;
  }

  function look() {
    const unplaced = textures();
    const pieces = [flat(), elements(), phaserPieces(origins), three.pieces(), phaserGame || three.isUsed() ? [] : unplaced]
      .flat()
      .filter((piece) => piece.origin);
    pieces.forEach((piece) => drawn.add(piece.origin));
    sounds().forEach((origin) => origin && heard.add(origin));
    clips.push(...three.clips());
    follow(
      pieces
        .filter((piece) => piece.part?.every(Number.isFinite))
        .map(({ origin, part, box }) => ({ origin, box, part: part.map(Math.round) }))
        .map((piece) => ({ ...piece, key: `${piece.origin.id} ${piece.part}` })),
    );
  }

  /** What it has noted since the last call, as the host's `Shown`. */
  async function take() {
    const all = (items, describe) => Promise.all([...items].map(describe));
    const frame = async ({ origin, part }) => [await origin.digest(), ...part];
    const shown = {
      drawn: await all(drawn, (origin) => origin.digest()),
      heard: await all(heard, (origin) => origin.digest()),
      turns: await all(turns, async ([before, after, held]) => [await frame(before), await frame(after), held]),
      clips: await all(clips, async ({ origin, name, seconds }) => [await origin.digest(), name, seconds]),
    };
    [turns, clips] = [[], []];
    return shown;
  }

  return { look, take };
}
