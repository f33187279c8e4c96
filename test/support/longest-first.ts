import { BaseSequencer, type TestSpecification } from "vitest/node";

/** Small files that take long. */
const LONG = /\/test\/(write\/specs|analysis\/be-exhaustive|drills\/kill|browser\/(promises|documents|timesheets))\./;

/** Without the times of an earlier run, Vitest starts with the largest files, and one worker would end long after the rest. */
export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const sorted = await super.sort(files);
    const rank = ({ moduleId }: TestSpecification): number => (LONG.test(moduleId) ? 0 : 1);
    return sorted.toSorted((one, other) => rank(one) - rank(other));
  }
}
