import * as acp from '@agentclientprotocol/sdk';
import type { Answer, Choice, Field, QuestionAsk } from '#contract/session';

const { CreateElicitationRequest: request, ElicitationPropertySchema: schema } = acp;

/** Converts an ACP elicitation to a question for the user. Null if Holdfast has no form for its kind. */
export function questionOf(elicitation: acp.CreateElicitationRequest): QuestionAsk | null {
  const { message } = elicitation;
  if (request.isUrl(elicitation)) {
    return { kind: 'question', message, fields: [], url: elicitation.url };
  }
  if (!request.isForm(elicitation)) return null;

  const { properties = {}, required } = elicitation.requestedSchema;
  const fields = Object.entries(properties).flatMap(([id, property]): Field[] => {
    const field = fieldOf(property);
    if (!field) return [];
    return [{ ...field, id, name: field.name || id, required: required?.includes(id) ?? false }];
  });
  return { kind: 'question', message, fields, url: null };
}

export function elicitationResponse(answer: Answer | null): acp.CreateElicitationResponse {
  if (answer?.kind === 'values') return { action: 'accept', content: { ...answer.values } };
  return { action: answer ? 'decline' : 'cancel' };
}

function fieldOf(property: acp.ElicitationPropertySchema): Omit<Field, 'id' | 'required'> | null {
  const field = (
    type: Field['type'],
    from: { title?: string | null; description?: string | null; default?: Field['initial'] },
    choices: Choice[] = [],
  ) => {
    const { title, description, default: initial = null } = from;
    return { type, name: title ?? '', description, initial, choices };
  };

  if (schema.isString(property)) {
    const choices = choicesOf(property.oneOf ?? property.enum ?? []);
    return field(choices.length > 0 ? 'one' : 'text', property, choices);
  }
  if (schema.isArray(property)) {
    const { items } = property;
    if (acp.MultiSelectItems.isTitled(items)) {
      return field('many', property, choicesOf(items.anyOf));
    }
    return acp.MultiSelectItems.isString(items)
      ? field('many', property, choicesOf(items.enum))
      : null;
  }
  if (schema.isNumber(property) || schema.isInteger(property) || schema.isBoolean(property)) {
    return field(property.type, property);
  }
  return null;
}

function choicesOf(options: readonly (string | acp.EnumOption)[]): Choice[] {
  return options.map((option) =>
    typeof option === 'string'
      ? { id: option, name: option }
      : { id: option.const, name: option.title, description: option.description },
  );
}
