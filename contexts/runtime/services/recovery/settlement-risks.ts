import type { Settlement } from '../../store/tables/settlement-table.ts';

/** What an operator is told before settling a transfer, after "that server has not said whether it took it." */
export const SETTLEMENT_RISKS: Record<Settlement, string> = {
  moved: 'If it did not, and never answers, the aglet is LOST with all its state.',
  resume: 'If it did, there will be TWO of this aglet, and both will work and post.',
};
