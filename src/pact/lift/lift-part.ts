import type { Part } from '../model.ts';
import type { StockPart } from '../stock-part.ts';
import { NotLiftable } from './not-liftable.ts';

export function liftMetadata(_stock: StockPart): Pick<Part, 'metadataSchema'> {
  return {};
}

export function liftPart(_stock: StockPart, _isRequest: boolean): Partial<Part> {
  throw new NotLiftable('its matching rules have no schema');
}
