import type { BlobStore } from '../../../attachments/blob-store';
import type { Command } from '../../../hosts/host';
import type { ProcessScope } from '../../../hosts/processes/process-scope';
import type { SessionPort } from '../../runtime';
import { fileTools } from './file-tools';
import { planTool } from './plan-tool';
import { questionTool } from './question-tool';
import { searchTools } from './search-tools';
import { shellTool } from './shell-tool';
import type { Tool } from './tool';

export function ownTools(
  scope: ProcessScope,
  port: Pick<SessionPort, 'emit' | 'ask'>,
  blobs: BlobStore,
  environment: () => Command['env'],
): Tool[] {
  return [
    ...fileTools(scope.folder, blobs),
    ...searchTools(scope.folder),
    shellTool(scope, environment),
    planTool(port),
    questionTool(port),
  ];
}
