import { type RawBuilder, sql } from "kysely";
import type { Database } from "./transaction.ts";

// Each condition is that of a partial index, so these cost what is open and not what has ever been.

export interface Group {
  name: string;
  count: number;
}

export interface AgedGroup extends Group {
  oldest: Date;
}

async function rows<Row>(db: Database, query: RawBuilder<Row>): Promise<Row[]> {
  return (await query.execute(db)).rows;
}

export function openGoalsByStage(db: Database): Promise<Group[]> {
  return rows(db, sql<Group>`select stage as name, count(*) from goals where ended_at is null group by 1`);
}

/** The exception: it reads every goal. */
export function endedGoalsByStage(db: Database): Promise<Group[]> {
  return rows(db, sql<Group>`select stage as name, count(*) from goals where ended_at is not null group by 1`);
}

export function openTasksByState(db: Database): Promise<Group[]> {
  return rows(
    db,
    sql<Group>`select state as name, count(*) from tasks where state not in ('done', 'cancelled') group by 1`,
  );
}

export function openGatesByKind(db: Database): Promise<Group[]> {
  return rows(db, sql<Group>`select kind as name, count(*) from gates where state = 'open' group by 1`);
}

export function runningTurnsByKind(db: Database): Promise<Group[]> {
  return rows(db, sql<Group>`select kind as name, count(*) from turns where state = 'running' group by 1`);
}

/** A write that was asked for again, as a status comment is, counts from when it is due and not from its first day. */
export function pendingByQueue(db: Database): Promise<AgedGroup[]> {
  return rows(
    db,
    sql<AgedGroup>`
      select queue as name, count(*), min(received_at) as oldest from inbox where due_at is not null group by 1
      union all
      select 'effects', count(*), min(case when version = 1 then created_at else due_at end)
      from effects where state = 'pending' having count(*) > 0`,
  );
}

export function parkedByKind(db: Database): Promise<AgedGroup[]> {
  return rows(
    db,
    sql<AgedGroup>`
      select kind as name, count(*), min(parked_at) as oldest from failures where parked_at is not null group by 1`,
  );
}
