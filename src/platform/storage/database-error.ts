/** SQLSTATE classes whose messages can quote a value: data exceptions, raised exceptions and internal errors. */
const QUOTES_VALUES = /^(22|P0|XX)...$/;
/** Classes that blame the statement or its data, where the others blame the server, its load or the way to it. */
const BLAMES_STATEMENT = /^(2[0-3]|42|54|P0)...$/;

interface DriverError {
  message?: string;
  code?: string;
  routine?: string;
  constraint?: string;
  constraint_name?: string;
}

/** A failed statement, alike from both drivers, without the parameters and row values that their own errors carry. */
export class DatabaseError extends Error {
  override readonly name = "DatabaseError";
  /** The SQLSTATE, such as 23505, or the driver's code for a connection failure. */
  readonly code: string | undefined;
  readonly constraint: string | undefined;

  constructor(driverError: unknown) {
    const { message, code, routine, constraint, constraint_name } = driverError as DriverError;
    super(QUOTES_VALUES.test(code ?? "") ? `The database refused a value in ${routine}` : message || code);
    this.code = code;
    this.constraint = constraint ?? constraint_name;
  }

  /** Whether the same statement can be expected to work later. */
  get isOutage(): boolean {
    return !BLAMES_STATEMENT.test(this.code ?? "");
  }
}
